import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Hall } from '../support/hall.js';
import type { Issuer } from '../support/issuer.js';
import { mockFor } from '../support/mock-server.js';
import { isSignedWith } from '../support/receiver.js';
import { Caller } from '../support/registry.js';
import { eventually } from '../support/wait.js';
import type { OpenTab } from './tab.js';

export function adminTests(hall: Hall, open: OpenTab, issuer: Issuer): void {
  it('promotes and disables a user, but not oneself or the system', async (t) => {
    const me = await Caller.signedIn(hall, issuer, { email: 'chief@example.com' });
    await Caller.signedIn(hall, issuer, { email: 'newcomer@example.com' });
    const tab = await open(t, 'users', me.grant.token);
    for (const who of ['chief@', 'system@'])
      assert.doesNotMatch(await tab.row(who).innerText(), /Demote|Disable/);
    await tab.press('Promote', tab.row('newcomer@'));
    await tab.sees('admin', tab.row('newcomer@'));
    await tab.press('Disable', tab.row('newcomer@'));
    await tab.sees('disabled', tab.row('newcomer@'));

    await me.addAgent({ name: 'My Own' });
    await tab.visit('agents');
    await tab.page.getByLabel('Mine only').click();
    await eventually(async () =>
      assert.deepEqual(await tab.page.locator('tbody a').allInnerTexts(), ['My Own']),
    );
  });

  it('registry fault 39: creates and revokes a token, and finds both in the audit log', async (t) => {
    const tab = await open(t, 'tokens', hall.settings.ADMIN_TOKEN);
    await tab.press('Create a token');
    await tab.submit('Create', { Name: 'deploy job', Scope: 'write' });
    const caller = new Caller(hall, { token: await tab.dialog.locator('pre').innerText() });
    const { token } = await caller.read('/auth/me');
    assert.equal(token.scope, 'write');
    await tab.press('Close');
    await tab.press('Revoke', tab.row('deploy job'));
    await tab.submit('Revoke');
    await tab.sees('revoked', tab.row('deploy job'));
    assert.equal((await caller.get('/auth/me')).status, 401);

    await tab.visit(`audit?target_id=${token.id}`);
    assert.deepEqual(await tab.page.locator('tbody .named').allInnerTexts(), [
      'token.revoke',
      'token.create',
    ]);
    await tab.press('Details', tab.row('token.create'));
    await tab.sees('deploy job', tab.dialog);
  });

  it('adds a webhook, tests it, resends a delivery, pauses and deletes it', async (t) => {
    const receiver = await mockFor(t);
    const tab = await open(t, 'webhooks', hall.settings.ADMIN_TOKEN);
    await tab.press('Add a webhook');
    await tab.submit('Add', { Name: 'Pager', URL: receiver.url, Events: 'agent.down, task.settled' });
    const secret = await tab.dialog.locator('pre').innerText();
    await tab.press('Close');
    await tab.press('Test');
    await eventually(() => assert.ok(receiver.received.some((request) => isSignedWith(secret, request))));

    await tab.follow('Pager');
    await tab.sees('delivered', tab.row('webhook.test'));
    await tab.press('Resend', tab.row('webhook.test'));
    await eventually(() => assert.equal(receiver.received.length, 2));
    await tab.press('Details');
    await tab.sees('webhook_name', tab.dialog);
    await tab.press('Close');
    await tab.press('Pause');
    await tab.press('Resume');
    await tab.press('Delete');
    await tab.submit('Delete');
    await tab.sees('No webhooks yet');
  });
}
