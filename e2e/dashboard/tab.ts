import assert from 'node:assert/strict';
import { after, before, type TestContext } from 'node:test';
import type { Browser, Locator, Page } from 'playwright-core';
import { launchBrowser } from '../support/browser.js';
import type { Hall } from '../support/hall.js';
import { eventually } from '../support/wait.js';

/** The dashboard in a browser tab, as a person sees it. */
export class Tab {
  /** The API calls since the last `visit`. */
  readonly requests: URL[] = [];
  /** Script errors, breaches of the policy, alerts and requests that would leave the machine. */
  readonly problems: string[] = [];
  #unanswered = 0;

  constructor(
    readonly hall: Hall,
    readonly page: Page,
  ) {
    page.on('pageerror', (error) => this.problems.push(`${error.stack}`));
    page.on('dialog', (dialog) => this.problems.push(`alert: ${dialog.message()}`));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/i.test(message.text())) this.problems.push(message.text());
    });
    const counts = (url: string) => /\/(v1|api)\/(?!stream)/.test(url);
    page.on('request', (request) => {
      if (!counts(request.url())) return;
      this.requests.push(new URL(request.url()));
      this.#unanswered++;
    });
    const answered = (request: { url(): string }) => counts(request.url()) && this.#unanswered--;
    page.on('requestfinished', answered).on('requestfailed', answered);
  }

  /** Goes to a view by its address, and waits until all of it has loaded. */
  async visit(view: string): Promise<this> {
    this.requests.length = 0;
    await this.page.goto(`${this.hall.url}/dashboard#/${view}`);
    await eventually(async () => {
      await this.page.evaluate(
        'new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 50)))',
      );
      assert.ok(this.#unanswered <= 0);
      assert.equal(await this.page.locator('main:not(:has([role=progressbar]))').count(), 1);
    });
    return this;
  }

  get dialog(): Locator {
    return this.page.getByRole('dialog');
  }

  region(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  row(text: string): Locator {
    return this.page.getByRole('row').filter({ hasText: text });
  }

  button(name: string, within: Page | Locator = this.page): Locator {
    return within.getByRole('button', { name, exact: true });
  }

  press(name: string, within?: Locator): Promise<void> {
    return this.button(name, within).click();
  }

  follow(name: string, within: Page | Locator = this.page): Promise<void> {
    return within.getByRole('link', { name, exact: true }).click();
  }

  /** Fills in the dialog's fields by their labels, and presses its button. */
  async submit(button: string, fields: Record<string, string> = {}): Promise<void> {
    for (const [label, value] of Object.entries(fields)) {
      const field = this.dialog.getByLabel(label, { exact: true });
      const isMenu = await field.evaluate((element) => element.tagName === 'SELECT');
      await (isMenu ? field.selectOption(value) : field.fill(value));
    }
    await this.press(button, this.dialog);
  }

  async enter(label: string, text: string): Promise<void> {
    await this.page.getByLabel(label, { exact: true }).fill(text);
    await this.page.keyboard.press('Enter');
  }

  sees(text: string | RegExp, within: Page | Locator = this.page): Promise<void> {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }
}

export type OpenTab = (t: TestContext, view: string, token?: string) => Promise<Tab>;

/** One browser for a suite. Each tab has its own storage, and fails its test if it meets a problem. */
export function tabsOn(hall: Hall): OpenTab {
  let browser: Browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser.close());

  return async (t, view, token) => {
    const page = await browser.newPage();
    const tab = new Tab(hall, page);
    t.after(async () => {
      await page.close();
      assert.deepEqual(tab.problems, []);
    });
    await page.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => {
        tab.problems.push(`asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    if (token)
      await page.addInitScript(`sessionStorage.setItem('guildhall.token', ${JSON.stringify(token)})`);
    return tab.visit(view);
  };
}
