import { isDeepStrictEqual } from 'node:util';
import { hasEnded, Message, State, type Task } from '#lib/api/a2a';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { ListTasksRequest, MessageRequest, TaskRequest } from '#proto/connect/v1/connect';
import { answerAsConnect, progressOf } from './connect.js';
import type { Context } from './context.js';
import { DONE } from './dialogue/state.js';
import { answerAsGreeter } from './greeter.js';
import type { Conversation } from './store.js';
import { answered, charge, converse, dataOf, logTurn, newConversation, statusNow } from './turn.js';

const ended = () => new Refusal(409, 'this task has ended; send a message without a taskId to begin another');

function readMessage({ agent, body }: MessageRequest): Message {
  const message = readBody(Message, body);
  if (agent === 'connect' && !dataOf(message) && message.parts.every(({ text }) => text === undefined))
    throw new Refusal(415, 'Connect reads text, or a JSON object of answers');
  return message;
}

/** Whether the task has already answered this very message, which the caller is then sending again. */
function isRetry({ history }: Task, { messageId, parts }: Message): boolean {
  const last = history.at(-2);
  return last?.messageId === messageId && isDeepStrictEqual(last.parts, parts);
}

/** The task that the message names, or else the one that waits for an answer in its context. */
async function existing({ store }: Context, agent: string, message: Message, call: Call) {
  const { taskId, contextId } = message;
  const isOpen = ({ task }: Conversation) => !hasEnded(task) || isRetry(task, message);
  if (!taskId) {
    const latest = contextId ? await store.latestIn(agent, contextId, call) : undefined;
    return latest && isOpen(latest) ? latest : undefined;
  }
  const named = await store.get(agent, taskId, call);
  if (contextId && contextId !== named.task.contextId)
    throw new Refusal(400, 'message.contextId is not the context of that task');
  if (!isOpen(named)) throw ended();
  return named;
}

export async function openTask(context: Context, request: MessageRequest, call: Call): Promise<Document> {
  const message = readMessage(request);
  const found = await existing(context, request.agent, message, call);
  if (found) return document(found.task);
  charge(context, call);
  const made = newConversation(message.contextId);
  await context.store.add(request.agent, made, call);
  return document(made.task);
}

export async function sendMessage(context: Context, request: MessageRequest, call: Call): Promise<Document> {
  const startedAt = performance.now();
  const { agent } = request;
  const message = readMessage(request);
  charge(context, call);

  async function reply(before: Conversation): Promise<Conversation> {
    if (isRetry(before.task, message)) return before;
    if (hasEnded(before.task)) throw ended();
    const answer =
      agent === 'connect'
        ? answerAsConnect(context, before, message, call)
        : answerAsGreeter(context, message, call);
    return answered(before, message, await answer);
  }

  const found = await existing(context, agent, message, call);
  const after = await converse(context, { agent, found, contextId: message.contextId }, call, reply);
  if (agent === 'connect') await logTurn(context, request, { task: after.task, startedAt }, call);
  return document(after.task);
}

export async function getTask({ store }: Context, { agent, id }: TaskRequest, call: Call): Promise<Document> {
  return document((await store.get(agent, id, call)).task);
}

export async function cancelTask(
  { store }: Context,
  { agent, id }: TaskRequest,
  call: Call,
): Promise<Document> {
  const after = await store.change(agent, id, call, async ({ task }) => {
    if (hasEnded(task)) throw new Refusal(409, 'this task has already ended');
    const metadata = agent === 'connect' ? progressOf(task, DONE) : {};
    return { task: { ...task, status: statusNow(State.canceled), metadata }, dialogue: DONE };
  });
  return document(after.task);
}

export async function listTasks(
  { store }: Context,
  request: ListTasksRequest,
  call: Call,
): Promise<Document> {
  return document(await store.list(request, call));
}
