// What the A2A methods do, in the JSON form of 1.0. Conversations are the connect-agent's, and paid tasks the ledger's.

import { isDeepStrictEqual } from 'node:util';
import { UnsupportedOperationError } from '@a2a-js/sdk/errors';
import { hasEnded, type Message, State, type Task, type TaskPage } from '#lib/api/a2a';
import type { Document } from '#proto/common/v1/common';
import type { ListTasksRequest } from '#proto/connect/v1/connect';
import type { Exchange } from './exchange.js';
import { getNativeTask, isNative, listNativeTasks, refuseToCancel } from './native-tasks.js';

const parsed = async <T = Task>(reply: Promise<Document>): Promise<T> => JSON.parse((await reply).json);

const requestOf = ({ agent, callerId }: Exchange, message: Message) => ({
  agent,
  callerId,
  body: Buffer.from(JSON.stringify(message)),
});

export const withHistory = (task: Task, length = task.history.length): Task => ({
  ...task,
  history: task.history.slice(Math.max(0, task.history.length - length)),
});

export function getTask(exchange: Exchange, id: string): Promise<Task> {
  const { services, agent, call } = exchange;
  if (isNative(exchange, id)) return getNativeTask(exchange, id);
  return parsed(services['connect-agent'].getTask({ agent, id }, call));
}

export async function sendMessage(exchange: Exchange, message: Message): Promise<Task> {
  if (isNative(exchange, message.taskId ?? ''))
    throw new UnsupportedOperationError('a paid task takes signed events at /api/events, not messages');
  return parsed(exchange.services['connect-agent'].sendMessage(requestOf(exchange, message), exchange.call));
}

export async function cancelTask(exchange: Exchange, id: string): Promise<Task> {
  const { services, agent, call, isLegacy } = exchange;
  if (agent === 'greeter') {
    const task = await getTask(exchange, id);
    // The original relay answers with a task that has ended, where A2A has an error.
    if (isLegacy && hasEnded(task)) return task;
    if (isNative(exchange, id)) refuseToCancel(exchange, task);
  }
  return parsed(services['connect-agent'].cancelTask({ agent, id }, call));
}

/** The greeter lists paid tasks, unless a context is named. Conversations are listed only to their own token. */
export async function listTasks(
  exchange: Exchange,
  request: Omit<ListTasksRequest, 'agent'>,
): Promise<TaskPage> {
  const { services, agent, call } = exchange;
  const { contextId, state, limit, cursor, changedSince } = request;
  if (agent === 'connect' || contextId)
    return parsed(services['connect-agent'].listTasks({ ...request, agent }, call));
  if (changedSince !== undefined)
    throw new UnsupportedOperationError('paid tasks cannot be listed by statusTimestampAfter');
  return listNativeTasks(exchange, { limit, cursor }, state);
}

/** The stream events that lead from one view of a task to the next. */
function* changes(before: Task, after: Task): Generator<object> {
  const { id: taskId, contextId, status, metadata } = after;
  for (const artifact of after.artifacts) {
    if (before.artifacts.some((known) => isDeepStrictEqual(known, artifact))) continue;
    yield { artifactUpdate: { taskId, contextId, artifact, lastChunk: true } };
  }
  const progress = (task: Task) => [task.status, task.metadata.anp2_status, task.metadata.anp2_outcome];
  if (!isDeepStrictEqual(progress(before), progress(after)))
    yield { statusUpdate: { taskId, contextId, status, metadata } };
}

/** The task goes out as soon as it is stored, and the answer when the agent has one. */
export async function* streamMessage(exchange: Exchange, message: Message, historyLength?: number) {
  const { services, call } = exchange;
  if (message.taskId && isNative(exchange, message.taskId))
    return yield* followTask(exchange, message.taskId);
  const opened = await parsed(services['connect-agent'].openTask(requestOf(exchange, message), call));
  const working = { ...opened, status: { state: State.working, timestamp: new Date().toISOString() } };
  yield { task: withHistory(working, historyLength) };
  yield* changes(working, await sendMessage(exchange, { ...message, taskId: opened.id }));
}

export async function* followTask(exchange: Exchange, id: string): AsyncGenerator<object, void> {
  const { watches, signal, isLegacy } = exchange;
  const read = () => getTask(exchange, id);
  let seen: Task | undefined;
  for await (const task of watches.follow(id.toLowerCase(), read, signal, isNative(exchange, id))) {
    if (seen) yield* changes(seen, task);
    else if (isLegacy || !hasEnded(task)) yield { task };
    else throw new UnsupportedOperationError('this task has ended; read it with GetTask');
    seen = task;
  }
}
