// Part of proxy.test.ts, whose hall it shares.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, test } from 'node:test';
import { GetTaskRequest, SendMessageRequest, StreamResponse, TaskState } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { ClientFactory as ClientFactoryV03 } from 'a2a-sdk-v03/client';
import { A2aAgent } from './support/a2a-agent.js';
import type { Hall, Json } from './support/hall.js';
import { outcomesOf, proxiedAgent, sendMessage } from './support/proxied.js';
import { eventually } from './support/wait.js';

export function testOfficialSdks(hall: Hall): void {
  const real = new A2aAgent();
  before(() => real.start());
  after(() => real.stop());

  test('interop 3: A2A-Version reaches an agent that accepts only 1.0', async (t) => {
    const strict = await new A2aAgent().start({ versions: ['1.0'] });
    t.after(() => strict.stop());
    // The SDK prints the call that it refuses.
    t.mock.method(console, 'error', () => {});
    const id = await proxiedAgent(hall, { endpoint_url: strict.endpoint });
    const answers = [
      await hall.post(`/agents/${id}/a2a`, sendMessage('hi'), { 'A2A-Version': '1.0' }),
      await hall.post(`/agents/${id}/a2a?A2A-Version=1.0`, sendMessage('hi')),
      await hall.post(`/agents/${id}/a2a`, sendMessage('hi')),
    ];
    assert.deepEqual(
      answers.map(({ body }) => body.error?.code ?? body.result.task.status.state),
      ['TASK_STATE_COMPLETED', 'TASK_STATE_COMPLETED', -32009],
    );
    assert.deepEqual(await outcomesOf(hall, id), [
      'success',
      'success',
      'error: Agent returned a JSON-RPC error (-32009)',
    ]);
  });

  test('the official client, given only our card URL, holds a streaming conversation with a real agent', async () => {
    const id = await proxiedAgent(hall, { endpoint_url: real.endpoint });
    const client = await new ClientFactory().createFromUrl(
      `${hall.url}/agents/${id}/.well-known/agent-card.json`,
      '',
    );
    async function say(text: string, taskId?: string): Promise<Json[]> {
      const message = { ...sendMessage(text).params.message, taskId };
      const events = [];
      for await (const response of client.sendMessageStream(SendMessageRequest.fromJSON({ message }))) {
        const event: Json = StreamResponse.toJSON(response);
        events.push(event);
        // The agent goes on only once this has arrived, so a proxy that buffered would hang.
        if (event.statusUpdate?.status.state === 'TASK_STATE_WORKING') real.release();
      }
      return events;
    }

    const asked = await say('ask');
    const { taskId, status } = asked.at(-1).statusUpdate;
    assert.equal(status.state, 'TASK_STATE_INPUT_REQUIRED');
    const answered = await say('wait', taskId);
    assert.equal(answered.at(-2).artifactUpdate.artifact.parts[0].text, 'echo: wait');
    const task = await client.getTask(GetTaskRequest.fromJSON({ id: taskId }));
    assert.equal(task.status?.state, TaskState.TASK_STATE_COMPLETED);
    await say('fail');
    await eventually(async () =>
      assert.deepEqual(await outcomesOf(hall, id), ['success', 'success', 'error: Task failed']),
    );
  });

  test('so does the official 0.3 client', async () => {
    const id = await proxiedAgent(hall, { endpoint_url: real.endpoint });
    const client = await new ClientFactoryV03().createFromUrl(
      `${hall.url}/agents/${id}/.well-known/agent-card.json`,
      '',
    );
    const kinds = [];
    for await (const { kind } of client.sendMessageStream({
      message: {
        kind: 'message',
        messageId: randomUUID(),
        role: 'user',
        parts: [{ kind: 'text', text: 'hi' }],
      },
    }))
      kinds.push(kind);
    assert.deepEqual(kinds, ['task', 'status-update', 'artifact-update', 'status-update']);
    await eventually(async () => assert.deepEqual(await outcomesOf(hall, id), ['success']));
  });
}
