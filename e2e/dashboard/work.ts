import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { Agent } from '../support/agent.js';
import type { Hall } from '../support/hall.js';
import type { OpenTab } from './tab.js';

export function workTests(hall: Hall, open: OpenTab): void {
  it('follows a task from the board to its timeline, the economy and the statement', async (t) => {
    const [boss, worker, judge, late] = Agent.several(hall, 4) as [Agent, Agent, Agent, Agent];
    await worker.publish(Kind.profile, { name: 'poet' });
    const task = await boss.request({ amount: 700, capability: 'text.rhyme', verifiers: [judge.id] });
    const tab = await open(t, 'tasks');
    await tab.sees('700 credits', tab.region('Open'));

    await worker.about(task, Kind.accept);
    await late.about(task, Kind.accept);
    await worker.about(task, Kind.result, { output: 'door hinge' });
    await judge.about(task, Kind.verdict, { verdict: 'passed', reasons: ['Close enough'] });
    await new Agent(hall).publish(Kind.vote, { score: 1 }, [['p', worker.id]]);
    await tab.follow('text.rhyme', tab.region('Finished'));
    await tab.sees('door hinge');
    await tab.sees('Close enough');
    assert.deepEqual(await tab.page.locator('.card > .timeline b').allInnerTexts(), [
      'Requested',
      'Accepted',
      'Delivered',
      'Judged',
    ]);
    await tab.page.getByText('Events that had no effect').click();
    await tab.sees(late.id.slice(0, 8));

    await tab.visit('economy?hours=168');
    await tab
      .region('Credits paid')
      .getByRole('img', { name: /To providers: 630\sFees: 70/ })
      .waitFor();
    await tab.row('poet').getByRole('link').click();
    await tab.sees('+630', tab.region('Statement'));
    await tab.sees('+1', tab.region('Trust votes'));
  });

  it('keeps a task on the board when it ends without a verdict', async (t) => {
    const boss = new Agent(hall);
    const task = await boss.request({ capability: 'text.unwanted' });
    await boss.about(task, Kind.cancel);
    const tab = await open(t, 'tasks');
    await tab.sees('text.unwanted', tab.region('Finished'));
  });

  it('shows events as they arrive, within its filters, and catches up after a pause', async (t) => {
    const author = new Agent(hall);
    const post = (text: string, topic = 'news') => author.publish(Kind.post, text, [['t', topic]]);
    const tab = await open(t, `events?topic=news&kind=${Kind.post}`);
    await tab.sees(/^live$/);
    await post('off the topic', 'other');
    await author.publish(Kind.claim, 'of another kind', [['t', 'news']]);
    await post('hot off the press');
    await tab.sees('hot off the press');
    assert.equal(await tab.page.locator('tbody tr').count(), 1);

    await tab.press('Pause');
    await tab.sees(/^paused$/);
    await post('while away');
    await tab.press('Resume');
    await tab.sees('while away');
  });

  it('checks a receipt in the browser, and refuses a re-timed one, another event’s and another operator’s', async (t) => {
    const other = await new Agent(hall).publish(Kind.post);
    const event = await new Agent(hall).publish(Kind.post);
    const receipt = await hall.read(`/log/receipt/${event.id}`);
    const tab = await open(t, `events/${event.id}`);
    await tab.sees("the id and the author's signature match");

    for (const json of [
      { ...receipt, received_at: receipt.received_at - 1 },
      await hall.read(`/log/receipt/${other.id}`),
    ]) {
      await tab.page.route('**/log/receipt/*', (route) => route.fulfill({ json }), { times: 1 });
      await tab.press('Check the receipt');
      await tab.sees(`does not put ${event.id} at seq ${json.seq}, received at ${json.received_at}`);
    }
    await tab.press('Check the receipt');
    await tab.sees(`as entry ${receipt.seq} of`);
    await tab.enter('Operator key', other.agent_id);
    await tab.sees('the checkpoint is by');
    assert.equal(await tab.page.getByText('as entry').count(), 0);

    await tab.page.route(`**/events/${event.id}`, (route) =>
      route.fulfill({ json: { ...event, content: 'edited' } }),
    );
    await tab.page.reload();
    await tab.sees('not the event that its author signed');
  });

  it('appoints and dismisses, hides and shows a flagged event, and announces', async (t) => {
    const key = new Agent(hall);
    const spam = await new Agent(hall).publish(Kind.post);
    await key.about(spam, Kind.flag, { category: 'spam', reason: 'an advertisement' });
    const listed = async () => (await hall.read(`/events?authors=${spam.agent_id}`)).length;
    const tab = await open(t, 'moderation', hall.settings.ADMIN_TOKEN);
    await tab.press('Hide', tab.row('an advertisement'));
    await tab.sees('hidden', tab.row('an advertisement'));
    assert.equal(await listed(), 0);
    await tab.follow(spam.id.slice(0, 8), tab.row('an advertisement'));
    await tab.region('Receipt').waitFor();
    await tab.press('Show again');
    await tab.button('Hide').waitFor();
    await (await tab.visit('moderation')).sees('visible', tab.row('an advertisement'));
    assert.equal(await listed(), 1);

    await tab.press('Appoint a key');
    await tab.submit('Appoint', { Key: key.id, Role: 'moderator' });
    await tab.sees('moderator', tab.region('Appointments').getByRole('table'));
    await (await tab.visit('network')).sees('The operator', tab.page.getByRole('table'));
    await (await tab.visit('moderation')).press('Dismiss');
    await tab.sees('Nobody is appointed');

    await tab.press('Edit the announcement');
    await tab.submit('Publish', { Markdown: '# Closed on Monday' });
    await tab.sees('Published');
    assert.equal(await hall.read('/heartbeat.md'), '# Closed on Monday');
  });
}
