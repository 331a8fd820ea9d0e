import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Hall } from '../support/hall.js';
import { Caller } from '../support/registry.js';
import type { OpenTab, Tab } from './tab.js';

const storedToken = (tab: Tab) =>
  tab.page.evaluate("[sessionStorage, localStorage].map((storage) => storage.getItem('guildhall.token'))");

export function shellTests(hall: Hall, open: OpenTab): void {
  it('redirects to the page, which is cached by its content and allows nothing inline', async () => {
    for (const path of ['/', '/dashboard/']) {
      const { status, headers } = await hall.get(path);
      assert.deepEqual([status, headers.get('location')], [302, '/dashboard']);
    }
    const { headers } = await hall.get('/dashboard');
    assert.match(
      `${headers.get('content-security-policy')}`,
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
    // Left alone, fetch adds no-cache to a conditional request.
    const again = { 'if-none-match': `${headers.get('etag')}`, 'cache-control': 'max-age=0' };
    assert.equal((await hall.get('/dashboard', again)).status, 304);
    assert.equal((await hall.get('/dashboard/main.js', again)).status, 200);
  });

  it('says what to do first in an empty hall', async (t) => {
    const tab = await open(t, '');
    await tab.sees('This hall is still empty');
    const hints = {
      agents: 'guildhall register',
      network: 'guildhall join',
      tasks: 'guildhall hire',
      events: 'guildhall post',
    };
    for (const [view, hint] of Object.entries(hints)) await (await tab.visit(view)).sees(hint);
  });

  it('signs in by token, keeps it for the tab alone unless asked, and signs out without revoking it', async (t) => {
    const token = `${hall.settings.ADMIN_TOKEN}`;
    const tab = await open(t, 'settings');
    await tab.enter('Token', 'agk_wrong');
    await tab.sees('HTTP 401');
    await tab.enter('Token', ` ${token} `);
    await tab.sees('admin scope');
    assert.deepEqual(await storedToken(tab), [token, null]);
    await tab.press('Test the token');
    await tab.sees('The hall accepts this token');

    await tab.press('Sign out');
    await tab.page.getByLabel('Remember it on this device').check();
    assert.deepEqual(await storedToken(tab), [null, null]);
    await tab.enter('Token', token);
    await tab.sees('admin scope');
    assert.deepEqual(await storedToken(tab), [null, token]);
  });

  it('registry fault 39: offers a read token only what it may do, and drops it once revoked', async (t) => {
    const { grant } = await Caller.withToken(hall, 'read');
    const tab = await open(t, 'settings');
    await tab.enter('Token', grant.token);
    await tab.sees('read scope');
    assert.doesNotMatch(await tab.page.getByRole('navigation').innerText(), /Users|Tokens|Webhooks|Audit/);
    await (await tab.visit('audit')).sees('Only an admin can see this');
    await (await tab.visit('agents')).sees('Use a write token');

    await Caller.admin(hall).delete(`/admin/tokens/${grant.id}`);
    await tab.page.reload();
    await tab.sees('expired or was revoked');
    assert.deepEqual(await storedToken(tab), [null, null]);
  });

  it('registry fault 39: keeps the view when the theme changes, and the theme after a reload', async (t) => {
    const tab = await open(t, 'agents');
    const background = () => tab.page.evaluate('getComputedStyle(document.body).backgroundColor');
    const dark = await background();
    await tab.press('Light theme');
    await tab.sees('Agennect Connect');
    const light = await background();
    assert.notEqual(light, dark);
    await tab.page.reload();
    assert.equal(await background(), light);
  });

  it('registers an agent through the Connect chat, which can be restarted', async (t) => {
    const tab = await open(t, 'agents', hall.settings.ADMIN_TOKEN);
    const replies = tab.region('Connect').locator('.connect');
    const say = async (...lines: string[]) => {
      await replies.first().waitFor();
      for (const line of lines) {
        const count = await replies.count();
        await tab.enter('Message', line);
        await replies.nth(count).waitFor();
      }
    };
    await tab.press('Ask Connect');
    await say('register an agent', 'Forgotten');
    await tab.press('Restart');
    await tab.page.getByText('Forgotten').first().waitFor({ state: 'detached' });
    await say(
      'register an agent',
      'Chatty',
      'Answers questions in a chat window.',
      'Acme',
      'none',
      'talk',
      'yes',
    );
    await tab.sees('Acme', tab.row('Chatty'));
  });

  it('can be used with the keyboard alone', async (t) => {
    const tab = await open(t, '', hall.settings.ADMIN_TOKEN);
    const { keyboard } = tab.page;
    const focused = () => tab.page.locator(':focus').innerText();
    await keyboard.press('Tab');
    assert.equal(await focused(), 'Skip to the content');
    await keyboard.press('/');
    await keyboard.type('onboarding\n');
    await tab.sees('Agennect Connect');

    await tab.visit('tokens');
    await keyboard.press('Tab');
    await keyboard.press('Enter');
    await tab.dialog.getByLabel('Name').and(tab.page.locator(':focus')).waitFor();
    await keyboard.press('Escape');
    await tab.dialog.waitFor({ state: 'hidden' });
    assert.equal(await focused(), 'Create a token');
  });

  it('keeps the field that has the focus clear of the button, in a long form on a phone', async (t) => {
    const tab = await open(t, 'agents', hall.settings.ADMIN_TOKEN);
    await tab.page.setViewportSize({ width: 360, height: 640 });
    await tab.press('Add an agent');
    const fields = await tab.dialog.locator('input, select, textarea').all();
    assert.ok(fields.length > 8);
    for (const field of fields) {
      await field.focus();
      const [box, button] = [await field.boundingBox(), await tab.button('Register').boundingBox()];
      assert.ok(box && button && box.y + box.height <= button.y, `${await field.getAttribute('name')}`);
    }
  });
}
