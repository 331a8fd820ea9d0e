import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { adminTests } from './dashboard/admin.js';
import { directoryTests } from './dashboard/directory.js';
import { limitTests } from './dashboard/limits.js';
import { oidcTests, playFirebase } from './dashboard/providers.js';
import { shellTests } from './dashboard/shell.js';
import { tabsOn } from './dashboard/tab.js';
import { workTests } from './dashboard/work.js';
import { Agent } from './support/agent.js';
import { withoutBrowser } from './support/browser.js';
import { onEachHall, type SuiteOptions } from './support/hall.js';
import { Issuer } from './support/issuer.js';
import { Terminal } from './support/terminal.js';

const oidc = await new Issuer('oidc').start();
const firebase = await new Issuer('firebase').start();

// The page sees only the HTTP API, which other suites hold to be the same in every mode.
const withSettings = (env: Record<string, string>): SuiteOptions => ({
  env,
  modes: ['embedded'],
  skip: withoutBrowser,
});

onEachHall(
  'the dashboard',
  withSettings({ ...oidc.env, ADMIN_EMAILS: 'chief@example.com', HEALTH_CHECK_INTERVAL: '1000' }),
  (hall) => {
    const open = tabsOn(hall);
    shellTests(hall, open);
    oidcTests(hall, open, oidc);
    directoryTests(hall, open);
    workTests(hall, open);
    adminTests(hall, open, oidc);
    limitTests(hall, open);
  },
);

onEachHall("a new hall's dashboard", withSettings({}), (hall) => {
  const open = tabsOn(hall);

  it('offers commands that lead to a paid task', async (t) => {
    const terminal = new Terminal();
    t.after(() => terminal.close());
    const tab = await open(t, 'tasks');
    const lines = (await tab.page.locator('main pre').innerText()).split('\n');
    let printed = '';
    for (const line of lines) {
      if (line.endsWith(' &')) terminal.start(line.slice(0, -2));
      else printed = await terminal.read(line);
    }
    assert.equal(printed, 'HELLO');
    await tab.sees('shout', tab.region('Finished'));
  });
});

onEachHall(
  "a private hall's dashboard",
  withSettings({ ...firebase.env, PRIVATE: '1', ALLOWED_EMAILS: 'member@example.com' }),
  (hall) => {
    const open = tabsOn(hall);

    it('loads without a token, and after sign-in shows the view that was linked to, live', async (t) => {
      const tab = await open(t, 'events');
      await tab.sees('This hall is private');
      await tab.enter('Token', `${hall.settings.ADMIN_TOKEN}`);
      await tab.sees(/^live$/);
      await hall.post('/events', new Agent(hall).sign(Kind.post, 'members only'), hall.admin);
      await tab.sees('members only');
    });

    it('admits a listed address through Firebase, and says why not another', async (t) => {
      const tab = await open(t, 'agents');
      await playFirebase(tab, firebase, 'stranger@example.com');
      await tab.sees('HTTP 403');
      await playFirebase(tab, firebase, 'member@example.com');
      await tab.sees('Agennect Connect');
    });
  },
);
