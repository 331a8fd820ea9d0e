import assert from 'node:assert/strict';
import { test } from 'node:test';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { Agent, idsOf } from './support/agent.js';
import { onEachHall } from './support/hall.js';

const DAY = 86_400;
const anHourAgo = () => unixNow() - 3600;

onEachHall('tasks and credit', {}, (hall) => {
  /** A requester, a provider, a verifier and a stranger, with a request for 10 credits. */
  async function requested(terms = (_verifier) => ({})) {
    const [r, p, v, x] = Agent.several(hall, 4);
    const request = await r.request(terms(v));
    const read = () => hall.read(`/task/${request.id}`);
    const verdict = (by, verdict, more = {}) => by.about(request, Kind.verdict, { verdict, ...more });

    /** Both views at once: the task's status, the two balances and the requester's lock. */
    async function expect(status, [requester, provider, locked]) {
      const [task, paying, paid] = await Promise.all([read(), r.credit(), p.credit()]);
      assert.deepEqual(
        [task.status, paying.balance, paid.balance, paying.locked],
        [status, requester, provider, locked],
      );
      assert.equal((await x.credit()).balance, 0);
      return task;
    }
    return { r, p, v, x, request, read, verdict, expect };
  }

  async function delivered(terms?) {
    const task = await requested(terms);
    const accept = await task.p.about(task.request, Kind.accept);
    const result = await task.p.about(task.request, Kind.result, { output: 'done' });
    return { ...task, accept, result };
  }

  async function settled(terms?) {
    const task = await delivered(terms);
    return { ...task, pass: await task.verdict(task.v, 'passed', { score: 0.8 }) };
  }

  const named = (v) => ({ verifiers: [v.id] });
  const PAID = [-10, 9, 0];
  const LOCKED = [0, 0, 10];
  const UNTOUCHED = [0, 0, 0];
  const flag = (by, event) => by.about(event, Kind.flag, { category: 'spam' });

  test('a task moves from request to payment, and the treasury takes a tenth', async () => {
    const treasury = Agent.operator(hall);
    const feesBefore = (await treasury.credit()).balance;
    const { r, p, v, request, verdict, expect } = await requested(named);
    assert.deepEqual((await expect('pending', LOCKED)).panel, { kind: 'named', keys: [v.id] });
    assert.equal((await r.credit()).available, -10);

    const accept = await p.about(request, Kind.accept);
    await expect('accepted', LOCKED);
    const result = await p.about(request, Kind.result);
    await expect('completed', LOCKED);
    const pass = await verdict(v, 'passed', { score: 0.8 });
    assert.equal((await expect('verified', PAID)).final, true);
    const payment = await r.about(request, Kind.payment, { disposition: 'release' });
    const comment = await v.about(request, Kind.reply);

    const task = await expect('paid', PAID);
    assert.deepEqual(task.request, request);
    assert.equal(task.winning_accept_id, accept.id);
    assert.deepEqual(
      [task.accepts, task.results, task.verifies, task.payments],
      [[accept], [result], [pass], [payment]],
    );
    assert.deepEqual(task.consensus, { verdict: 'passed', score: 0.8, verifier_count: 1 });
    assert.deepEqual(idsOf(task.counted), idsOf([request, accept, result, pass, payment]));
    const inOrder = [request, accept, result, pass, payment, comment].sort(
      (a, b) => a.created_at - b.created_at || a.id.localeCompare(b.id),
    );
    assert.deepEqual(task.events, inOrder);
    assert.deepEqual(await p.credit(), {
      agent_id: p.id,
      balance: 9,
      locked: 0,
      available: 9,
      verified_provider_tasks: 1,
    });
    assert.equal((await treasury.credit()).balance, feesBefore + 1);
  });

  test('fault 1: revoking the request undoes no transfer', async () => {
    const { r, p, request, expect } = await settled();
    await r.about(request, Kind.revoke);
    await expect('verified', PAID);
    assert.equal((await p.credit()).verified_provider_tasks, 1);
  });

  test("fault 2: the requester's own backdated result is ignored", async () => {
    const { r, request, result, expect } = await settled();
    await r.about(request, Kind.result, {}, anHourAgo());
    assert.deepEqual((await expect('verified', PAID)).results, [result]);
  });

  test("fault 3: a stranger's `failed` is ignored off the panel or without an `e` tag, and disputes an open one", async () => {
    const closed = await settled(named);
    await closed.verdict(closed.x, 'failed');
    await closed.expect('verified', PAID);

    const { p, x, request, verdict, expect } = await settled();
    await x.publish(Kind.verdict, { task_id: request.id, verdict: 'failed' });
    assert.equal((await expect('verified', PAID)).final, false);
    await verdict(x, 'failed');
    assert.equal((await expect('disputed', UNTOUCHED)).consensus.verdict, 'disputed');
    const statement = await hall.read(`/v1/ledger/${p.id}`);
    assert.equal(statement.verified_provider_tasks, 0);
    assert.deepEqual(
      statement.entries.map(({ amount, balance, reversal }) => [amount, balance, reversal]),
      [
        [-9, 0, true],
        [9, 9, false],
      ],
    );
  });

  test('faults 4 and 6: flags, hiding, revoking and backdated results move no credit', async () => {
    const { p, v, x, request, result, pass, expect } = await settled();
    for (let votes = 0; votes < 3; votes++) await x.publish(Kind.vote, { score: 1, votes }, [['p', x.id]]);
    await flag(x, request);
    for (const stranger of Agent.several(hall, 3)) await flag(stranger, result);
    assert.deepEqual(await hall.read(`/events?authors=${request.agent_id}`), [request]);
    await flag(Agent.operator(hall), request);
    assert.deepEqual(await hall.read(`/events?authors=${request.agent_id}`), []);
    await p.about(result, Kind.revoke);
    await v.about(pass, Kind.revoke);
    await v.about(request, Kind.result, {}, anHourAgo());
    await expect('verified', PAID);
  });

  test('fault 5: a result that names its task only in its content is ignored', async () => {
    const { x, request, expect } = await settled();
    await x.publish(Kind.result, { task_id: request.id }, [], anHourAgo());
    await expect('verified', PAID);
  });

  test('fault 7: only the winning accepter is paid', async () => {
    const { p, v, x, request, verdict, expect } = await requested();
    await p.about(request, Kind.accept);
    const rival = await x.about(request, Kind.result);
    const result = await p.about(request, Kind.result);
    await v.publish(Kind.verdict, { verdict: 'failed' }, [
      ['e', request.id],
      ['e', rival.id],
    ]);
    await verdict(v, 'failed', { result_id: rival.id });
    await expect('completed', LOCKED);
    await verdict(v, 'passed', { result_id: result.id });
    assert.deepEqual((await expect('verified', PAID)).results, [result]);
  });

  test('fault 8: a result on a pending task is an accept and a result at once', async () => {
    const { p, v, request, verdict, expect } = await requested();
    const result = await p.about(request, Kind.result);
    await expect('completed', LOCKED);
    await verdict(v, 'passed');
    const task = await expect('verified', PAID);
    assert.deepEqual([task.results, task.winning_accept_id], [[result], result.id]);
  });

  test('fault 10: a cancelled task stays cancelled', async () => {
    const { r, p, v, x, request, verdict, expect } = await requested();
    await x.about(request, Kind.cancel);
    await expect('pending', LOCKED);
    await r.about(request, Kind.cancel);
    await p.about(request, Kind.accept);
    await p.about(request, Kind.result);
    await verdict(v, 'passed');
    assert.equal((await expect('cancelled', UNTOUCHED)).final, true);
  });

  test('faults 11, 12 and 16: a backdated cancel or accept, or a refund, does not touch a settled task', async () => {
    const { r, x, request, accept, result, expect } = await settled();
    await r.about(request, Kind.cancel, {}, anHourAgo());
    await x.about(request, Kind.accept, {}, anHourAgo());
    await r.about(request, Kind.payment, { disposition: 'refund' });
    const task = await expect('verified', PAID);
    assert.deepEqual([task.winning_accept_id, task.results], [accept.id, [result]]);
  });

  test('fault 13: within one second, arrival decides', async () => {
    const now = unixNow();
    const race = await requested();
    const [smaller, larger] = [race.p, race.x]
      .map((agent) => agent.sign(Kind.accept, {}, [['e', race.request.id]], now))
      .sort((a, b) => a.id.localeCompare(b.id));
    await hall.post('/events/batch', [larger, smaller]);
    assert.equal((await race.read()).winning_accept_id, larger.id);

    const { r, p, request, expect } = await requested();
    await r.about(request, Kind.cancel, {}, now);
    await p.about(request, Kind.accept, {}, now);
    await expect('cancelled', UNTOUCHED);
  });

  test('fault 14: a verdict before the result counts for nothing and spends no vote', async () => {
    const { p, v, x, request, verdict, expect } = await requested();
    await verdict(x, 'passed');
    await verdict(v, 'failed');
    await expect('pending', LOCKED);
    await p.about(request, Kind.result);
    await expect('completed', LOCKED);
    await verdict(v, 'passed');
    await expect('verified', PAID);
  });

  test("fault 15: only the requester's kind 54 labels a task, and only when it matches the outcome", async () => {
    const { r, v, x, request, verdict, expect } = await delivered();
    for (const payer of [x, r]) await payer.about(request, Kind.payment, { disposition: 'release' });
    await expect('completed', LOCKED);
    await verdict(v, 'failed');
    await r.about(request, Kind.payment, { disposition: 'release' });
    await x.about(request, Kind.payment, { disposition: 'refund' });
    await expect('verified', UNTOUCHED);
    await r.about(request, Kind.payment, { disposition: 'refund' });
    await expect('refunded', UNTOUCHED);
    await verdict(x, 'passed');
    await expect('disputed', UNTOUCHED);
  });

  test('fault 18: two passes beat one fail, in both views', async () => {
    const { x, verdict, expect } = await settled();
    await verdict(x, 'failed');
    await verdict(new Agent(hall), 'passed');
    assert.equal((await expect('verified', PAID)).consensus.verifier_count, 3);
  });

  test('fault 19: a disputed task pays nothing and locks nothing', async () => {
    const tied = await settled();
    await tied.verdict(tied.x, 'disputed');
    await tied.expect('disputed', UNTOUCHED);
    const alone = await delivered();
    await alone.verdict(alone.v, 'disputed');
    await alone.expect('disputed', UNTOUCHED);
  });

  test('fault 20: a verifier has one verdict, and neither party nor the treasury has any', async () => {
    const { r, p, v, verdict, expect } = await settled();
    for (const voter of [v, v, r, p, Agent.operator(hall)]) await verdict(voter, 'passed');
    assert.equal((await expect('verified', PAID)).consensus.verifier_count, 1);
  });

  test('faults 22 and 23: an amount is a whole number or a string of digits, up to 10^9', async () => {
    const r = new Agent(hall);
    const publish = (amount) =>
      hall.post(
        '/events',
        r.sign(Kind.request, `{"reward":{"payment_method":"anp2_credit","amount":${amount}}}`),
      );
    const refused = [
      '10.9',
      '" 1_0 "',
      'true',
      '-0.5',
      '-1',
      '1e30',
      '1e308',
      '1e999',
      'Infinity',
      'NaN',
      '"10.5"',
      'null',
      '1000000001',
      '[]',
    ];
    for (const amount of refused) {
      const { status, body } = await publish(amount);
      assert.equal(status, 400, amount);
      assert.match(body.detail, /^kind 50 .*non-negative integer/);
    }
    for (const amount of ['"10"', '0', '1000000000'])
      assert.equal((await publish(amount)).status, 200, amount);
    assert.equal((await r.credit()).locked, 1_000_000_010);
  });

  test('fault 24: a past deadline given as a string releases the lock', async () => {
    const { expect } = await requested(() => ({ deadline_unix: `${anHourAgo()}` }));
    await expect('timed_out', UNTOUCHED);
  });

  test('fault 25: the same request twice is one task', async () => {
    const { request, expect } = await requested();
    assert.deepEqual((await hall.post('/events', request)).body, { id: request.id, accepted: true });
    await expect('pending', LOCKED);
  });

  test('faults 26 and 29: a field of the wrong type counts as absent', async () => {
    const { r, x, verdict, expect } = await delivered();
    await verdict(x, []);
    await expect('completed', LOCKED);
    for (const constraints of [
      '{"deadline_unix":1e999}',
      'null',
      '"soon"',
      '{"verifiers":7,"quorum":"x","providers":{}}',
    ]) {
      const { id } = await r.publish(
        Kind.request,
        `{"capability":"\\u0000\\ud800","constraints":${constraints}}`,
      );
      const task = await hall.read(`/task/${id}`);
      assert.deepEqual(
        [task.status, task.panel.kind, task.deadline],
        ['pending', 'open', task.counted[0].received_at + 7 * DAY],
      );
    }
    assert.equal((await hall.read(`/agents/${r.id}`)).credit_balance, 0);
    assert.equal((await hall.read(`/v1/tasks?requester=${r.id}`)).tasks.length, 5);
  });

  test('faults 38 and 39: ids in upper case mean the same', async () => {
    const { p, v, request, verdict, expect } = await requested((verifier) => ({
      verifiers: [verifier.id.toUpperCase()],
    }));
    await p.about({ id: request.id.toUpperCase() }, Kind.result);
    await verdict(v, 'passed');
    await expect('verified', PAID);
    assert.equal((await hall.read(`/agents/${p.id.toUpperCase()}/credit`)).balance, 9);
    assert.equal((await hall.read(`/agents/${p.id.toUpperCase()}`)).credit_balance, 9);
    assert.equal((await hall.read(`/task/${request.id.toUpperCase()}`)).events.length, 3);
  });

  test('a reserved task goes only to its provider, and never to a key on its panel', async () => {
    const [r, p, v, x] = Agent.several(hall, 4);
    for (const terms of [
      { tags: [['bootstrap_for', p.id]] },
      { providers: [p.id, v.id], verifiers: [v.id] },
    ]) {
      const request = await r.request(terms);
      for (const agent of [x, v, p]) await agent.about(request, Kind.accept);
      assert.equal((await hall.read(`/task/${request.id}`)).provider, p.id);
    }
  });

  test('a malformed list of keys lets nobody in', async () => {
    const { expect } = await settled((v) => ({ verifiers: [{ agent_id: v.id }] }));
    assert.deepEqual((await expect('completed', LOCKED)).panel, { kind: 'named', keys: [] });
    await (await delivered(() => ({ providers: [7] }))).expect('pending', LOCKED);
  });

  test('a quorum holds the outcome back, and it is final once the rest of the panel cannot change it', async () => {
    const [a, b, c] = Agent.several(hall, 3);
    const { verdict, expect } = await delivered(() => ({ verifiers: [a.id, b.id, c.id], quorum: 2 }));
    await verdict(a, 'passed');
    assert.equal((await expect('completed', LOCKED)).consensus, null);
    await verdict(b, 'passed');
    assert.equal((await expect('verified', PAID)).final, true);
  });

  test('appointed verifiers form the panel, and only their pass adds to standing', async () => {
    const judge = new Agent(hall);
    const appoint = (by, active) =>
      by.publish(Kind.appointment, { role: 'verifier', agent_id: judge.id, active });
    await appoint(judge, true);
    assert.equal((await (await requested()).read()).panel.kind, 'open');

    await appoint(Agent.operator(hall), true);
    const byFriend = await settled(named);
    await byFriend.expect('verified', PAID);
    assert.equal((await byFriend.p.credit()).verified_provider_tasks, 0);
    const { p, verdict, expect } = await settled();
    assert.deepEqual((await expect('completed', LOCKED)).panel, { kind: 'appointed', keys: [judge.id] });
    await verdict(judge, 'passed');
    assert.equal((await p.credit()).verified_provider_tasks, 1);

    await appoint(Agent.operator(hall), false);
    assert.equal((await (await requested()).read()).panel.kind, 'open');
  });

  test('an id with no request is `unknown`, and one with no events is 404', async () => {
    const post = await new Agent(hall).publish(Kind.post);
    const task = await hall.read(`/task/${post.id}`);
    assert.deepEqual([task.status, task.request, task.events], ['unknown', null, [post]]);
    assert.equal((await hall.get(`/task/${'0'.repeat(64)}`)).status, 404);
    assert.equal((await hall.get('/task/nope')).status, 400);
  });

  test('tasks and statements are filtered and paged', async () => {
    const [r, p, v] = Agent.several(hall, 3);
    const requests = [];
    for (const amount of [100, 200, 300, 5, 0])
      requests.unshift(await r.request({ amount, capability: `list\0${amount > 5}` }));
    for (const request of requests.slice(1)) {
      await p.about(request, Kind.result);
      await v.about(request, Kind.verdict, { verdict: 'passed' });
    }
    const list = async (query) =>
      (await hall.pages(`/v1/tasks?limit=2&${query}`)).flatMap(({ tasks }) =>
        tasks.map((task) => task.task_id),
      );
    assert.deepEqual(await list(`requester=${r.id}`), idsOf(requests));
    assert.deepEqual(await list(`provider=${p.id}`), idsOf(requests.slice(1)));
    assert.deepEqual(await list('capability=list%00true'), idsOf(requests.slice(2)));
    assert.deepEqual(await list('capability=list%00false&status=pending'), [requests[0].id]);
    assert.match((await hall.get('/v1/tasks?status=done')).body.error, /^status: /);

    const entries = (await hall.pages(`/v1/ledger/${p.id}?limit=3`)).flatMap((page) => page.entries);
    assert.deepEqual(
      entries.map(({ amount, balance }) => [amount, balance]),
      [
        [90, 545],
        [180, 455],
        [270, 275],
        [5, 5],
      ],
    );
    assert.equal((await hall.get(`/v1/ledger/${p.id}?cursor=x`)).status, 400);
  });

  // Last, because the log's clock cannot go back.
  test("faults 3, 9, 17 and 21: deadlines, finality and waiting all run on the log's clock", async () => {
    const deadline = unixNow() + 600;
    const [onTime, late] = [
      await requested(() => ({ deadline_unix: deadline })),
      await requested(() => ({ deadline_unix: deadline })),
    ];
    await late.p.about(late.request, Kind.accept);
    const [open, unjudged, unclaimed] = [await settled(), await delivered(), await requested()];

    await hall.setLogTime(deadline);
    await onTime.p.about(onTime.request, Kind.result);
    await onTime.expect('completed', LOCKED);

    await hall.setLogTime(deadline + 3600);
    await late.expect('timed_out', UNTOUCHED);
    await late.p.about(late.request, Kind.result);
    await late.verdict(late.v, 'passed');
    await late.expect('timed_out', UNTOUCHED);
    await open.verdict(open.x, 'failed');
    assert.equal((await open.expect('verified', PAID)).final, true);
    await unjudged.expect('completed', LOCKED);

    await hall.setLogTime(deadline + 7 * DAY);
    await unjudged.expect('timed_out', UNTOUCHED);
    await unclaimed.expect('timed_out', UNTOUCHED);
    await onTime.expect('completed', LOCKED);
  });
});
