import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Part, SendMessageRequest, type Task, TaskState } from '@a2a-js/sdk';
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { isFields } from '#lib/protocol/content';
import { SetupError } from '#lib/runtime/refusal';
import { reasonOf } from '../../sdk/typescript/src/errors.js';
import type { Job, Worker } from '../../sdk/typescript/src/index.js';
import { textOf } from './text.js';

const BRIEF_CALL_MS = 10_000;
const POLL_MS = 250;
const IN_PROGRESS = [TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];

/** Reads the agent's card first, so that no task is accepted for an agent that is not there. */
export async function agentWorker(url: string): Promise<Worker> {
  const client = await connect(url).catch((error) => {
    throw new SetupError(`No A2A agent answers at ${url}: ${reasonOf(error)}`);
  });
  return async (job) => outputOf(await ask(client, job));
}

async function connect(url: string): Promise<Client> {
  const authorization = process.env.GUILDHALL_A2A_AUTHORIZATION;
  const fetchImpl: typeof fetch = (address, init) => {
    const headers = new Headers(init?.headers);
    if (authorization) headers.set('authorization', authorization);
    return fetch(address, { ...init, headers, signal: init?.signal ?? AbortSignal.timeout(BRIEF_CALL_MS) });
  };
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
    cardResolver: new DefaultAgentCardResolver(options),
  });
  if (new URL(url).pathname.endsWith('.json')) return factory.createFromUrl(url, '');
  return factory.createFromUrl(url.replace(/\/*$/, '/'), '.well-known/agent-card.json');
}

async function ask(client: Client, { input, taskId, signal }: Job): Promise<Part[]> {
  const request = SendMessageRequest.fromJSON({
    message: {
      messageId: randomUUID(),
      role: 'ROLE_USER',
      parts: [isFields(input) ? { data: input } : { text: textOf(input) }],
      metadata: { guildhall_task_id: taskId },
    },
    // Having the agent's task id at once lets us cancel the task when time is up.
    configuration: { returnImmediately: true },
  });
  const reply = await client.sendMessage(request, { signal });
  if ('messageId' in reply) return reply.parts;

  const { status, artifacts } = await finished(client, reply, signal);
  if (status?.state !== TaskState.TASK_STATE_COMPLETED) {
    throw new Error(`the agent's task ended as ${TaskState[status?.state ?? 0]}`);
  }
  return artifacts.length > 0 ? artifacts.flatMap(({ parts }) => parts) : (status.message?.parts ?? []);
}

async function finished(client: Client, started: Task, signal: AbortSignal): Promise<Task> {
  const { id } = started;
  let task = started;
  try {
    while (task.status && IN_PROGRESS.includes(task.status.state)) {
      await sleep(POLL_MS, undefined, { signal });
      task = await client.getTask({ id, tenant: '' }, { signal });
    }
    return task;
  } catch (error) {
    await client.cancelTask({ id, tenant: '', metadata: undefined }).catch(() => {});
    throw error;
  }
}

/** Text parts become one text, and a lone data part its value. Anything else keeps its A2A form. */
function outputOf(parts: Part[]): unknown {
  const contents = parts.map(({ content }) => content);
  if (contents.length === 0) throw new Error('the agent answered with nothing');
  if (contents.every((content) => content?.$case === 'text'))
    return contents.map(({ value }) => value).join('');
  const [first] = contents;
  return contents.length === 1 && first?.$case === 'data' ? first.value : parts.map(Part.toJSON);
}
