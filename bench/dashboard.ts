import { launchBrowser, withoutBrowser } from '../e2e/support/browser.js';
import { Directory } from './directory.js';
import type { FilledLog } from './fill-log.js';
import { percentiles } from './load.js';
import { type OwnTarget, secondsFor } from './run.js';

const EVENTS_PER_AGENT = 100;
const DRAWN = 'main:has(h1):not(:has([role=progressbar]))';

/** Opens each view in a new tab with an empty cache, and times it until nothing is loading. */
export async function timeDashboard(target: OwnTarget, { size, keys, taskIds }: FilledLog): Promise<void> {
  if (withoutBrowser) return target.say('dashboard', `skipped: ${withoutBrowser}`);
  const directory = new Directory(target.options.seed);
  await directory.register(target, size / EVENTS_PER_AGENT);
  const [agentId] = await directory.someIds(target);
  const views = [
    ...['overview', `search?q=${directory.query()}`, 'agents', `agents/${agentId}`, 'health', 'audit'],
    ...['network', `network/${keys[0]}`, 'tasks', `tasks/${taskIds[1]}`, 'events', 'economy', 'moderation'],
  ];

  const browser = await launchBrowser();
  const times = new Map<number, string>();
  try {
    for (const view of ['settings', ...views]) {
      const page = await browser.newPage();
      await page.addInitScript(`sessionStorage.setItem('guildhall.token', ${JSON.stringify(target.token)})`);
      const seconds = await secondsFor(async () => {
        await page.goto(`${target.url}/dashboard#/${view}`);
        await page.locator(DRAWN).waitFor();
      });
      if (await page.getByRole('alert').filter({ hasText: /\S/ }).count())
        throw new Error(`${view} shows an error`);
      if (views.includes(view)) times.set(seconds * 1000, view.replace(/\?.*/, '').replace(/\/.*/, '/ID'));
      await page.close();
    }
  } finally {
    await browser.close();
  }
  const { medianMs, p99Ms } = percentiles([...times.keys()]);
  target.say(
    `dashboard, ${views.length} views`,
    `median ${medianMs.toFixed(0)} ms, slowest ${p99Ms.toFixed(0)} ms (${times.get(p99Ms)})`,
  );
}
