import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import {
  Guildhall,
  generateKeyPair,
  hire,
  Kind,
  OpenPanelError,
  verify,
  waitFor,
  work,
} from '../sdk/typescript/src/index.js';
import { Agent } from './support/agent.js';
import { BadLink } from './support/bad-link.js';
import { onEachHall } from './support/hall.js';
import { eventually } from './support/wait.js';

const shout = ({ input }) => input.toUpperCase();
const isShouted = ({ input, output }) => output === input.toUpperCase();

onEachHall('hiring, working and verifying with the SDK', { env: { RATE_LIMIT_PER_AGENT: '60' } }, (hall) => {
  /** A capability of its own, with a requester, a provider and a judge. */
  function market(t, url = hall.url) {
    const capability = `test.${randomUUID()}`;
    const member = () => new Guildhall(url, { keys: generateKeyPair() });
    const [requester, provider, judge] = [member(), member(), member()];

    function serve(helper, client, handler, options = {}) {
      const [activity, stopping] = [[], new AbortController()];
      const onActivity = (entry) => activity.push(entry);
      const ended = helper(client, capability, handler, { signal: stopping.signal, onActivity, ...options });
      const stop = () => {
        stopping.abort();
        return ended;
      };
      t.after(stop);
      const reports = (type, taskId?) =>
        eventually(
          () =>
            activity.find((entry) => entry.type === type && (!taskId || entry.taskId === taskId)) ??
            assert.fail(`no ${type} in ${JSON.stringify(activity)}`),
        );
      return { reports, stop, ended };
    }
    const order = (options = {}) =>
      hire(requester, capability, 'hello', { reward: 50, verifiers: [judge.agentId], ...options });
    const request = (terms = {}) =>
      new Agent(hall).request({ capability, verifiers: [judge.agentId], ...terms });
    const posted = async () => (await hall.read(`/v1/tasks?capability=${capability}`)).tasks;
    const balances = () =>
      Promise.all([requester, provider].map(async (key) => (await key.balance()).balance));
    return { capability, member, requester, provider, judge, serve, order, request, posted, balances };
  }

  async function badLink(t) {
    const link = await new BadLink().start(hall.url);
    t.after(() => link.stop());
    return link;
  }

  const appoint = (agentId, active) =>
    Agent.operator(hall).publish(Kind.appointment, {
      role: 'verifier',
      agent_id: agentId,
      active,
      nonce: randomUUID(),
    });

  test('when every first answer is lost, one task is posted, worked once and paid once', async (t) => {
    const { capability, provider, judge, serve, order, posted, balances } = market(t, (await badLink(t)).url);
    await provider.publish(Kind.capabilities, { capabilities: [{ name: 'older' }] }, [['cap', 'older']]);
    const worker = t.mock.fn(shout);
    serve(work, provider, worker);
    serve(verify, judge, isShouted);

    const { status, final, verdict, output, paid } = await order();
    assert.deepEqual([status, final, verdict, output, paid], ['paid', true, 'passed', 'HELLO', 50]);
    assert.equal((await posted()).length, 1);
    assert.equal(worker.mock.callCount(), 1);
    assert.deepEqual(await balances(), [-50, 45]);
    const { capabilities, is_healthy } = await provider.agent();
    assert.deepEqual([capabilities, is_healthy], [[{ name: 'older' }, { name: capability }], true]);
  });

  test('a result that fails is not handed over or paid for', async (t) => {
    const { provider, judge, serve, order, balances } = market(t);
    serve(work, provider, () => 'wrong');
    serve(verify, judge, () => ({ verdict: 'failed', score: 0, reasons: ['not shouted'] }));
    const { status, verdict, output, paid, reasons } = await order();
    assert.deepEqual(
      [status, verdict, output, paid, reasons],
      ['refunded', 'failed', null, 0, ['not shouted']],
    );
    assert.deepEqual(await balances(), [0, 0]);
  });

  test('hire waits out a pass that the rest of the panel overturns', async (t) => {
    const { member, requester, provider, judge, serve, order, balances } = market(t);
    const others = [member(), member()];
    serve(work, provider, shout);
    serve(verify, judge, () => true);
    const early = await order({
      verifiers: [judge, ...others].map(({ agentId }) => agentId),
      provisional: true,
    });
    assert.deepEqual([early.verdict, early.final, early.paid], ['passed', false, 50]);

    const waiting = waitFor(requester, early.taskId);
    for (const other of others) serve(verify, other, () => false);
    const { verdict, final, output, paid } = await waiting;
    assert.deepEqual([verdict, final, output, paid], ['failed', true, null, 0]);
    assert.deepEqual(await balances(), [0, 0]);
  });

  test('equal hires are separate tasks, and a worker holds no more than its concurrency', async (t) => {
    const { provider, judge, serve, order, posted, balances } = market(t);
    const held = [];
    let isHolding = true;
    const worker = async (job) => {
      if (isHolding) await new Promise((release) => held.push(release));
      return shout(job);
    };
    serve(work, provider, worker, { concurrency: 2 });
    serve(verify, judge, isShouted);
    const outcomes = Promise.all([order(), order(), order(), order()]);
    await eventually(async () => assert.deepEqual([(await posted()).length, held.length], [4, 2]));
    const statuses = (await posted()).map(({ status }) => status).sort();
    assert.deepEqual(statuses, ['accepted', 'accepted', 'pending', 'pending']);
    isHolding = false;
    for (const release of held) release();
    await outcomes;
    assert.deepEqual(await balances(), [-200, 180]);
  });

  test('a worker that loses the race for a task does not work on it', async (t) => {
    const link = await badLink(t);
    const { provider, serve, request } = market(t, link.url);
    const task = await request();
    link.beforeEvent = ({ kind }) => kind === Kind.accept && new Agent(hall).about(task, Kind.accept);
    const worker = t.mock.fn(shout);
    await serve(work, provider, worker).reports('lost', task.id);
    assert.equal(worker.mock.callCount(), 0);
  });

  test('a stale answer does not make a worker drop a task that it won', async (t) => {
    const link = await badLink(t);
    const { provider, serve, request } = market(t, link.url);
    const task = await request();
    const staleBodies = [];
    link.staleBody = (path) => path.includes(task.id) && staleBodies.pop();
    link.beforeEvent = async ({ kind }) =>
      kind === Kind.accept && staleBodies.push(await hall.read(`/task/${task.id}`));
    await serve(work, provider, shout).reports('delivered', task.id);
  });

  test('a worker stays out of tasks that are open, unpayable, too cheap or not for it', async (t) => {
    const { provider, serve, request, posted } = market(t);
    const refused = [
      [/panel is open/, await request({ verifiers: [] })],
      [/nobody can judge/, await request({ verifiers: ['nonsense'] })],
      [/on its panel/, await request({ verifiers: [provider.agentId] })],
      [/under 5/, await request({ amount: 4 })],
      [/reserved/, await request({ providers: [new Agent(hall).id] })],
    ];
    const careful = serve(work, provider, shout, { minReward: 5 });
    for (const [reason, { id }] of refused)
      assert.match((await careful.reports('skipped', id)).detail, reason);
    await careful.stop();
    assert.deepEqual(new Set((await posted()).map(({ status }) => status)), new Set(['pending']));

    await serve(work, provider, shout, { minReward: 5, allowOpen: true }).reports(
      'delivered',
      refused[0][1].id,
    );
  });

  test('a worker stays out of a task whose request was revoked or hidden', async (t) => {
    const { capability, provider, judge, serve, request } = market(t);
    const author = new Agent(hall);
    const revoked = await author.request({ capability, verifiers: [judge.agentId] });
    const [hidden, sound] = [await request(), await request()];
    await author.about(revoked, Kind.revoke);
    await hall.request('PUT', `/v1/admin/hidden/${hidden.id}`, undefined, hall.admin);
    const { reports } = serve(work, provider, shout);
    for (const { id } of [revoked, hidden]) {
      assert.match((await reports('skipped', id)).detail, /revoked or hidden/);
      assert.equal((await provider.task(id)).status, 'pending');
    }
    await reports('delivered', sound.id);
  });

  test('a key with more capabilities than an event has tags can offer another', async (t) => {
    const { provider, serve } = market(t);
    const capabilities = Array.from({ length: 32 }, (_, index) => ({ name: `older.${index}` }));
    await provider.publish(Kind.capabilities, { capabilities });
    await serve(work, provider, shout).reports('ready');
    assert.equal((await provider.agent()).capabilities.length, 33);
  });

  test('a worker that is stopped in mid-task picks the task up again', async (t) => {
    const { provider, serve, request } = market(t);
    const { id } = await request();
    const first = serve(work, provider, () => new Promise(() => {}));
    await first.reports('accepted', id);
    await first.stop();
    const second = serve(work, provider, shout);
    await second.reports('resumed', id);
    await second.reports('delivered', id);
  });

  test('a worker that throws delivers nothing, and hire reports the time-out', async (t) => {
    const { provider, serve, order } = market(t);
    const broken = serve(work, provider, () => assert.fail('broken'));
    await broken.reports('ready');
    const { status, final, verdict, paid, task } = await order({ deadlineSeconds: 2 });
    assert.deepEqual([status, final, verdict, paid, task.results], ['timed_out', true, null, 0, []]);
  });

  test('a judge that returns something truthy gives no verdict', async (t) => {
    const { provider, judge, serve, request } = market(t);
    const { id } = await request();
    serve(work, provider, shout);
    assert.match((await serve(verify, judge, () => 'failed').reports('failed', id)).detail, /true, false or/);
    assert.equal((await judge.task(id)).status, 'completed');
  });

  test('an aborted hire cancels a task that nobody took, and says so when somebody did', async (t) => {
    const { requester, provider, serve, order } = market(t);
    const abortAt = (stage) => {
      const abort = new AbortController();
      return order({ signal: abort.signal, onProgress: ({ status }) => status === stage && abort.abort() });
    };
    assert.equal((await abortAt('pending')).status, 'cancelled');
    assert.equal((await requester.balance()).locked, 0);

    serve(work, provider, shout);
    const { status, final, output } = await abortAt('completed');
    assert.deepEqual([status, final, output], ['completed', false, null]);
  });

  test('hire posts nothing that is open or that nobody could judge or take', async (t) => {
    const { requester, judge, order, posted } = market(t);
    await assert.rejects(order({ verifiers: [] }), OpenPanelError);
    await assert.rejects(
      order({ verifiers: [requester.agentId] }),
      /requester and the treasury cannot judge/,
    );
    await assert.rejects(order({ verifiers: ['judge'] }), /64 hex/);
    await assert.rejects(order({ quorum: 2 }), /needs 2 on its panel and has 1/);
    await assert.rejects(order({ providers: [judge.agentId] }), /nobody could take/);
    for (const reward of [-1, 1.5, 1e10, undefined]) await assert.rejects(order({ reward }), /whole number/);
    assert.deepEqual(await posted(), []);
  });

  test('hire uses the appointed panel, and cancels if that vanishes as it posts', async (t) => {
    const link = await badLink(t);
    const { provider, judge, serve, order, posted } = market(t, link.url);
    await appoint(judge.agentId, true);
    serve(work, provider, shout);
    serve(verify, judge, isShouted);
    const { status, task } = await order({ verifiers: [] });
    assert.deepEqual([status, task.panel.kind], ['paid', 'appointed']);

    link.beforeEvent = ({ kind }) => kind === Kind.request && appoint(judge.agentId, false);
    await assert.rejects(order({ verifiers: [] }), /the panel is open/);
    assert.equal((await posted())[0].status, 'cancelled');
  });
});
