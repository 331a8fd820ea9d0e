import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { StreamResponse } from '@a2a-js/sdk';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { AGENT, a2aCalls, collect, HALL, message, oldMessage } from './support/a2a-calls.js';
import { Agent, idsOf, publishAll } from './support/agent.js';
import { CONNECT } from './support/conversation.js';
import { type Json, onEachHall } from './support/hall.js';

onEachHall('the greeter and paid tasks over A2A', {}, (hall) => {
  const { call, result, code, client, oldClient } = a2aCalls(hall);

  /** A task with a panel of one, so that its verdict is final at once. */
  async function paidTask(terms = {}) {
    const [requester, provider, verifier] = Agent.several(hall, 3);
    const request = await requester.request({ verifiers: [verifier.id], ...terms });
    return {
      id: request.id,
      requester,
      accept: () => provider.about(request, Kind.accept),
      deliver: () => provider.about(request, Kind.result, { output: 'the work' }),
      judge: (verdict) => verifier.about(request, Kind.verdict, { verdict }),
      read: () => result(HALL, 'tasks/get', { id: request.id }),
    };
  }

  test("the hall's card is the same by every way of asking, and claims only streaming", async () => {
    const card = await hall.read('/.well-known/agent-card.json');
    assert.deepEqual(await hall.read('/api/.well-known/agent.json'), card);
    assert.deepEqual(await result('/a2a/', 'agent/getCard'), card);
    assert.deepEqual([card.url, card.protocolVersion], [`${hall.url}/api/a2a`, '0.3.0']);
    assert.deepEqual(card.capabilities, {
      streaming: true,
      pushNotifications: false,
      stateTransitionHistory: false,
    });

    const { body, headers } = await hall.get('/.well-known/agent-card.json', { 'A2A-Version': '1.0' });
    assert.match(headers.get('vary'), /A2A-Version/);
    assert.deepEqual([body.url, body.supportedInterfaces], [undefined, card.supportedInterfaces]);
    assert.deepEqual(
      await result(AGENT, 'agent/getCard'),
      await hall.read(`${CONNECT}/.well-known/agent.json`),
    );
  });

  test('the greeter answers a loose request with a completed task, and keeps it', async () => {
    const parts = [{ type: 'text', text: 'How do I earn credit? \0 \ud800' }];
    const task = await result(HALL, 'message/send', {
      message: { role: 'user', parts, contextId: 'mine\0' },
    });
    const { text } = task.status.message.parts[0];
    assert.deepEqual([task.kind, task.status.state, task.contextId], ['task', 'completed', 'mine\0']);
    assert.deepEqual(
      task.history.map(({ role, taskId }) => [role, taskId]),
      [
        ['user', task.id],
        ['agent', task.id],
      ],
    );
    assert.deepEqual(
      task.artifacts.map(({ name, parts }) => [name, parts[0].text]),
      [['anp2-onboarding', text]],
    );
    assert.ok(text.indexOf('To earn') < text.indexOf('To join'));
    assert.equal(task.metadata.anp2.publish_endpoint, `${hall.url}/api/events`);

    assert.deepEqual(await result(HALL, 'tasks/get', { taskId: task.id }), task);
    assert.equal((await result(HALL, 'tasks/cancel', { id: task.id })).status.state, 'completed');
    assert.equal(await code(HALL, 'CancelTask', { id: task.id }), -32002);
    assert.equal(await code(AGENT, 'tasks/get', { id: task.id }), -32001);
    assert.equal((await result(HALL, 'message/send')).status.state, 'completed');
  });

  test("the greeter's templates make events that the relay accepts", async () => {
    const { anp2 } = (await result(HALL, 'message/send')).metadata;
    const agent = new Agent(hall);
    for (const { kind, content } of [anp2.kind0_profile_template, anp2.delegate_task.kind50_template])
      await agent.publish(kind, content.replace(/<a key[^>]*>/, new Agent(hall).id));
    assert.equal((await agent.credit()).locked, 10);
  });

  test("a client that takes no event stream gets the original relay's pointer", async () => {
    const pointer = await result(HALL, 'message/stream', { ...oldMessage('hi'), metadata: { topic: 'a&b' } });
    assert.deepEqual(
      [pointer.kind, pointer.stream_url, pointer.echo_of_your_text],
      ['stream', `${hall.url}/api/stream?t=a%26b`, 'hi'],
    );
    const push = { taskId: 'any', pushNotificationConfig: { url: hall.url } };
    assert.match(
      (await result(HALL, 'tasks/pushNotificationConfig/set', push)).note,
      /nothing will be called/,
    );
    assert.equal(await code(AGENT, 'tasks/pushNotificationConfig/set', push), -32003);
    assert.equal(await code(HALL, 'CreateTaskPushNotificationConfig', { taskId: 'any' }), -32003);
  });

  test('fault 35: a batch, and every other malformed request, gets its JSON-RPC error', async () => {
    const request = { jsonrpc: '2.0', id: 7, method: 'tasks/get', params: { id: 'x' } };
    const send = (method, sent) => ({ ...request, method, params: { message: sent } });
    const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`);
    const cases: [unknown, number][] = [
      [[request], -32600],
      ['{"jsonrpc":', -32700],
      ['null', -32600],
      [{ ...request, jsonrpc: '1.0' }, -32600],
      [{ ...request, id: {} }, -32600],
      [{ ...request, params: { id: 'x', deep } }, -32600],
      [{ ...request, method: 'constructor' }, -32601],
      [{ ...request, params: {} }, -32602],
      [{ ...request, params: [] }, -32602],
      [{ ...request, params: { id: 'x', historyLength: -1 } }, -32602],
      [send('message/send', { parts: [{ kind: 'file' }] }), -32602],
      [send('message/send', { parts: [{ kind: 'text', text: 5 }] }), -32602],
      [send('SendMessage', { ...message('hi').message, parts: [null] }), -32602],
      [{ ...request, method: 'ListTasks', params: { pageToken: 'made up' } }, -32602],
      [request, -32001],
      [{ ...request, params: { id: '\0' } }, -32001],
      [{ ...request, params: { id: 'f'.repeat(64) } }, -32001],
    ];
    for (const path of [HALL, AGENT]) {
      for (const [body, expected] of cases) {
        const answer = await hall.post(path, body);
        assert.deepEqual([answer.status, answer.body.error?.code], [200, expected], JSON.stringify(body));
      }
      assert.equal((await hall.post(path, { ...request, pad: 'x'.repeat(70_000) })).status, 413);
    }
    assert.equal(
      await code(AGENT, 'message/send', { message: { parts: [{ file: { bytes: 'AA==' } }] } }),
      -32005,
    );
  });

  test('the method names the version, and only an unknown version is refused', async () => {
    assert.ok((await result(HALL, 'SendMessage', message('hi'))).task);
    assert.ok((await result(HALL, 'SendMessage', message('hi'), { 'A2A-Version': '1.0.1' })).task);
    assert.ok((await result(HALL, 'message/send', oldMessage('hi'), { 'A2A-Version': '0.2' })).id);
    assert.equal(await code(`${HALL}?A2A-Version=2.0`, 'SendMessage', message('hi')), -32009);

    const oldest = (text) =>
      result(AGENT, 'tasks/send', {
        id: 'named by the caller',
        message: { parts: [{ type: 'text', text }] },
      });
    await oldest('agent');
    assert.deepEqual((await oldest('Old')).metadata.collected, { name: 'Old' });
  });

  test('fault 17: a settled task stays verified, and A2A calls it completed or failed once it is final', async () => {
    for (const [verdict, state] of [
      ['passed', 'completed'],
      ['failed', 'failed'],
    ]) {
      const task = await paidTask();
      assert.equal((await task.read()).status.state, 'submitted');
      await task.deliver();
      assert.equal((await task.read()).status.state, 'working');
      await task.judge(verdict);
      const { status, metadata, artifacts } = await task.read();
      assert.deepEqual(
        [status.state, metadata.anp2_status, metadata.thread_event_count],
        [state, 'verified', 3],
      );
      assert.equal(JSON.parse(artifacts[0].parts[0].text).output, 'the work');
    }
    const open = await paidTask({ verifiers: [] });
    await open.deliver();
    await open.judge('passed');
    const { status, metadata } = await open.read();
    assert.deepEqual([status.state, metadata.anp2_status], ['working', 'verified']);
  });

  test('fault 29: wrongly typed fields break neither a task nor the list', async () => {
    const capability = randomUUID();
    const [requester, stranger] = Agent.several(hall, 2);
    const requests = [];
    for (const constraints of [null, 'soon'])
      requests.unshift(await requester.publish(Kind.request, { capability, constraints }));
    await stranger.about(requests[0], Kind.verdict, { verdict: [] });

    const { tasks, count } = await result(HALL, 'tasks/list', { capability, state: 'pending', limit: 9999 });
    assert.deepEqual([idsOf(tasks), count], [idsOf(requests), 2]);
    assert.deepEqual([tasks[0].status.state, tasks[0].metadata.requester], ['submitted', requester.id]);
    assert.equal((await result(HALL, 'GetTask', { id: requests[0].id.toUpperCase() })).id, requests[0].id);
  });

  test("tasks/list gives the author's time and the thread's length, and long threads end a page early", async () => {
    const capability = randomUUID();
    const [requester, stranger] = Agent.several(hall, 2);
    const requests = [];
    for (let age = 112; age > 100; age--)
      requests.unshift(await requester.publish(Kind.request, { capability }, [], unixNow() - age));
    await stranger.about(requests[0], Kind.verdict, { verdict: 'passed' });

    const first = await result(HALL, 'tasks/list', { capability, limit: 11 });
    const rest = await result(HALL, 'tasks/list', { capability, cursor: first.next_cursor });
    assert.deepEqual([first.count, rest.next_cursor], [11, null]);
    assert.deepEqual(
      [...first.tasks, ...rest.tasks].map(({ metadata }) => [
        metadata.created_at,
        metadata.thread_event_count,
      ]),
      requests.map(({ created_at }, index) => [created_at, index === 0 ? 2 : 1]),
    );

    for (const request of requests.slice(0, 3)) {
      const post = () => stranger.sign(Kind.post, randomUUID().repeat(1600), [['e', request.id]]);
      await publishAll(hall, Array.from({ length: 25 }, post));
    }
    const cut = await result(HALL, 'tasks/list', { capability });
    const after = await result(HALL, 'tasks/list', { capability, cursor: cut.next_cursor });
    assert.deepEqual([cut.count, idsOf([...cut.tasks, ...after.tasks])], [10, idsOf(requests)]);
  });

  test('fault 50: cancelling tells the truth about each state, and names kind 55', async () => {
    const task = await paidTask();
    const cancel = (id = task.id) => call(HALL, 'tasks/cancel', { id });
    const { error: pending } = await cancel();
    assert.deepEqual([pending.code, pending.data.current_state], [-32004, 'pending']);
    assert.match(pending.message, /kind 55/);
    assert.equal(await code(HALL, 'CancelTask', { id: task.id }), -32002);

    await task.deliver();
    assert.match((await cancel()).error.message, /completed and not final/);
    await task.judge('passed');
    await task.requester.about(task, Kind.payment, { disposition: 'release' });
    assert.equal((await cancel()).result.status.state, 'completed');

    const other = await paidTask();
    await other.requester.about(other, Kind.cancel);
    assert.equal((await cancel(other.id)).result.status.state, 'canceled');
    const { tasks } = await result(HALL, 'ListTasks', { status: 'TASK_STATE_CANCELED', pageSize: 1 });
    assert.deepEqual(idsOf(tasks), [other.id]);
  });

  test('both official JavaScript clients follow a paid task to its end', async () => {
    const task = await paidTask();
    const events = (await client()).resubscribeTask({ id: task.id, tenant: '' });
    const next = async (): Promise<Json> =>
      StreamResponse.toJSON((await events.next()).value as StreamResponse);
    assert.equal((await next()).task.status.state, 'TASK_STATE_SUBMITTED');
    const oldEvents = (await oldClient()).resubscribeTask({ id: task.id });
    assert.equal(((await oldEvents.next()).value as Json).status.state, 'submitted');

    await task.accept();
    assert.equal((await next()).statusUpdate.status.state, 'TASK_STATE_WORKING');
    await task.deliver();
    assert.match((await next()).artifactUpdate.artifact.parts[0].text, /the work/);
    assert.equal((await next()).statusUpdate.metadata.anp2_status, 'completed');
    await task.judge('passed');
    assert.equal((await next()).statusUpdate.status.state, 'TASK_STATE_COMPLETED');
    assert.equal((await events.next()).done, true);
    const last = (await collect(oldEvents)).at(-1);
    assert.deepEqual([last.status.state, last.final], ['completed', true]);
    assert.equal(await code(HALL, 'SubscribeToTask', { id: task.id }), -32004);
  });

  test('a stream ends when only the clock ends its task', async () => {
    const task = await paidTask({ deadline_unix: unixNow() + 2 });
    const last = (await collect((await oldClient()).resubscribeTask({ id: task.id }))).at(-1);
    assert.deepEqual([last.status.state, last.metadata.anp2_status], ['failed', 'timed_out']);
  });

  if (hall.mode === 'cluster') {
    test('a stream outlasts the ledger, and is closed cleanly when the gateway stops', async () => {
      const task = await paidTask();
      const events = (await oldClient()).resubscribeTask({ id: task.id });
      await events.next();
      await hall.without('ledger', task.accept);
      assert.equal(((await events.next()).value as Json).status.state, 'working');
      assert.equal((await hall.without('gateway', () => events.next())).done, true);
    });
  }
});
