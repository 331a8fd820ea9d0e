import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import fc from 'fast-check';
import { AGENT, a2aCalls, collect, HALL, message, oldMessage } from './support/a2a-calls.js';
import { idsOf } from './support/agent.js';
import { answersFor, CONNECT, tokenWith } from './support/conversation.js';
import { type Json, onEachHall } from './support/hall.js';
import { runPython, withoutPython } from './support/python.js';

onEachHall('Connect over A2A', { replicas: { 'connect-agent': 2 } }, (hall) => {
  const { result, code, client, oldClient } = a2aCalls(hall);

  test('a program gives its answers as data, and is told which will not do', async () => {
    const send = (parts, taskId?) =>
      result(AGENT, 'message/send', { message: { parts, taskId } }, hall.admin);
    const data = {
      name: 'Structured',
      description: 'Short',
      provider: 'Acme',
      endpoint_url: null,
      capabilities: [],
    };
    const task = await send([{ data }]);
    assert.match(task.status.message.parts[0].text, /will not do as the description/);
    const { metadata } = await send([{ data: { description: 'Long enough to say what it does' } }], task.id);
    assert.equal(metadata.connect_state, 'review');
    const { artifacts } = await send([{ text: 'yes' }], task.id);
    assert.equal((await hall.read(`/agents/${artifacts[0].parts[0].data.id}`)).name, 'Structured');
  });

  test('the 1.x client registers an agent with Connect, streaming each turn', async () => {
    const connect = await client(CONNECT);
    const options = { serviceParameters: await tokenWith(hall, 'write') };
    let taskId: string | undefined;
    let events: Json[] = [];
    for (const text of [...answersFor('Streamed'), 'yes']) {
      const request = SendMessageRequest.fromJSON(message(text, { taskId }));
      events = (await collect(connect.sendMessageStream(request, options))).map(StreamResponse.toJSON);
      taskId = events[0].task.id;
    }
    const [{ task }, { artifactUpdate }, { statusUpdate }] = events;
    assert.deepEqual(
      [task.status.state, statusUpdate.status.state],
      ['TASK_STATE_WORKING', 'TASK_STATE_COMPLETED'],
    );
    assert.equal((await hall.read(`/agents/${artifactUpdate.artifact.parts[0].data.id}`)).name, 'Streamed');
    const stored: Json = Task.toJSON(
      await connect.getTask({ id: task.id, tenant: '', historyLength: 2 }, options),
    );
    assert.deepEqual(
      stored.history.map(({ role }) => role),
      ['ROLE_USER', 'ROLE_AGENT'],
    );
    assert.equal(
      await code(AGENT, 'SendMessage', message('more', { taskId }), options.serviceParameters),
      -32004,
    );
  });

  test('registry fault 9: the 0.3 client talks with Connect, also at the URL of its original card', async () => {
    const connect = await oldClient(CONNECT);
    const task: Json = await connect.sendMessage(oldMessage('agent'));
    assert.deepEqual([task.kind, task.status.state], ['task', 'input-required']);
    const events = await collect(
      connect.sendMessageStream(oldMessage('Elder', { contextId: task.contextId })),
    );
    assert.deepEqual(
      events.map(({ kind, final }) => [kind, final]),
      [
        ['task', undefined],
        ['status-update', true],
      ],
    );

    const watching = connect.resubscribeTask({ id: task.id });
    await watching.next();
    const sent = await result(
      `${CONNECT}/tasks`,
      'message/send',
      oldMessage('Answers in the old way, as it always has.', { taskId: task.id }),
    );
    assert.deepEqual(
      [sent.metadata.connect_state, sent.metadata.collected.name],
      ['agent:provider', 'Elder'],
    );
    assert.equal((await connect.cancelTask({ id: task.id })).status.state, 'canceled');
    assert.equal((await collect(watching)).at(-1).status.state, 'canceled');
    assert.equal(await code(AGENT, 'tasks/cancel', { id: task.id }), -32002);
    await assert.rejects(connect.resubscribeTask({ id: 'unknown' }).next(), /task not found/);
  });

  test('a task asks for a token when it needs one, and a message sent again is not taken twice', async () => {
    let task: Json = {};
    for (const text of [...answersFor('Twice'), 'yes'])
      task = await result(AGENT, 'message/send', oldMessage(text, { taskId: task.id }));
    assert.equal(task.status.state, 'auth-required');

    const yes = oldMessage('yes', { taskId: task.id });
    const done = await result(AGENT, 'message/send', yes, hall.admin);
    assert.equal(done.status.state, 'completed');
    assert.deepEqual(await result(AGENT, 'message/send', yes, hall.admin), done);
    assert.equal(await code(AGENT, 'tasks/get', { id: task.id }), -32001);
  });

  test('conversations are listed, read and cancelled only by their own token', async () => {
    const [mine, theirs] = [await tokenWith(hall, 'read'), await tokenWith(hall, 'write')];
    const made = [];
    for (const text of ['hello', 'agent', 'cancel'])
      made.push((await result(AGENT, 'SendMessage', message(text), mine)).task);
    await result(AGENT, 'SendMessage', message('anonymous'));

    const first = await result(AGENT, 'ListTasks', { pageSize: 2 }, mine);
    const second = await result(AGENT, 'ListTasks', { pageSize: 2, pageToken: first.nextPageToken }, mine);
    assert.deepEqual([first.totalSize, second.nextPageToken], [3, '']);
    assert.deepEqual(idsOf([...first.tasks, ...second.tasks]).sort(), idsOf(made).sort());
    const listed = async (filter) => idsOf((await result(AGENT, 'ListTasks', filter, mine)).tasks);
    assert.deepEqual(await listed({ status: 'TASK_STATE_CANCELED' }), [made[2].id]);
    assert.deepEqual(await listed({ contextId: made[0].contextId }), [made[0].id]);
    assert.deepEqual(await listed({ statusTimestampAfter: '2999-01-01T00:00:00Z' }), []);

    for (const other of [theirs, undefined]) {
      assert.deepEqual((await result(AGENT, 'ListTasks', {}, other)).tasks, []);
      for (const method of ['GetTask', 'CancelTask', 'SubscribeToTask'])
        assert.equal(await code(AGENT, method, { id: made[0].id }, other), -32001);
    }
  });

  test('no parameters, however odd, cause an internal error in either agent', async () => {
    const junk = fc.jsonValue({ maxDepth: 1, stringUnit: 'binary' });
    const mostly = (arbitrary) => fc.oneof({ arbitrary, weight: 6 }, { arbitrary: junk, weight: 1 });
    const some = (members) => mostly(fc.record(members, { requiredKeys: [] }));
    const part = fc.oneof(
      fc.constant({ text: 'agent' }),
      some({ kind: fc.constantFrom('file', 'data'), file: junk, data: junk, raw: junk }),
    );
    const params = some({
      id: junk,
      message: mostly(
        fc.record({
          messageId: mostly(fc.constant('m')),
          role: fc.constantFrom('user', 'ROLE_USER'),
          parts: mostly(fc.tuple(part)),
          contextId: mostly(fc.string({ unit: 'binary' })),
        }),
      ),
      configuration: some({ pushNotificationConfig: some({ authentication: junk }) }),
      pushNotificationConfig: some({ authentication: junk }),
      limit: junk,
      pageToken: junk,
    });
    const methods = [
      'message/send',
      'SendMessage',
      'tasks/send',
      'tasks/list',
      'tasks/pushNotificationConfig/set',
      'ListTasks',
      'GetTask',
    ];
    const requests = fc.tuple(fc.constantFrom(HALL, AGENT), fc.constantFrom(...methods), params);
    const check = async (request: Parameters<typeof code>) => assert.notEqual(await code(...request), -32603);
    await fc.assert(fc.asyncProperty(requests, check), { seed: 5, numRuns: 200 });
  });

  test('the official Python client talks with both agents', { skip: withoutPython }, async () => {
    const texts = [...answersFor('Pythonic'), 'yes'];
    const seen: Json = await runPython('a2a_client.py', hall.url, hall.settings.ADMIN_TOKEN, ...texts);
    assert.deepEqual(seen.greeting, ['task', 'artifactUpdate', 'statusUpdate']);
    assert.equal(seen.task.status.state, 'TASK_STATE_COMPLETED');
    assert.equal((await hall.read(`/agents/${seen.task.artifacts[0].parts[0].data.id}`)).name, 'Pythonic');
  });
});
