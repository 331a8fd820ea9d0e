// One message and its answer, whichever way the message came.

import { randomUUID } from 'node:crypto';
import { type Artifact, type Message, Metadata, State, type Task } from '#lib/api/a2a';
import type { Receipt } from '#lib/api/invocations';
import { CONNECT_AGENT_ID } from '#lib/api/registry-feed';
import { countFitting } from '#lib/runtime/bounds';
import { orStale } from '#lib/runtime/feed/stale';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { MessageRequest } from '#proto/connect/v1/connect';
import type { Context } from './context.js';
import { type Dialogue, START } from './dialogue/state.js';
import type { Conversation } from './store.js';

const MAX_HISTORY_CHARS = 65_536;

/** What a built-in agent makes of a message. */
export interface Answer {
  text: string;
  state: State;
  dialogue: Dialogue;
  /** Its name is its id, so it replaces an earlier one of that name. */
  artifact?: Omit<Artifact, 'artifactId'> | undefined;
  metadata: Record<string, unknown>;
}

export const statusNow = (state: State): Task['status'] => ({ state, timestamp: new Date().toISOString() });

export function charge({ quota }: Context, { address }: Call): void {
  const retryAfterSeconds = quota.take(address);
  if (retryAfterSeconds === 0) return;
  const message = `rate limit: at most ${quota.limit} messages a minute from one address (RATE_LIMIT_PER_IP)`;
  throw new Refusal(429, message, { retryAfterSeconds });
}

export const newConversation = (contextId: string | undefined): Conversation => ({
  task: {
    id: randomUUID(),
    contextId: contextId || randomUUID(),
    status: statusNow(State.submitted),
    history: [],
    artifacts: [],
    metadata: {},
  },
  dialogue: START,
});

/** Applies `reply` to the conversation that was found, or to a new one in this context, and stores the outcome. */
export async function converse(
  { store }: Context,
  {
    agent,
    found,
    contextId,
  }: { agent: string; found: Conversation | undefined; contextId: string | undefined },
  call: Call,
  reply: (before: Conversation) => Promise<Conversation>,
): Promise<Conversation> {
  if (found) return store.change(agent, found.task.id, call, reply);
  const after = await reply(newConversation(contextId));
  await store.add(agent, after, call);
  return after;
}

export const textOf = (message: Message | undefined): string =>
  message?.parts.find(({ text }) => text !== undefined)?.text?.trim() ?? '';

export const dataOf = ({ parts }: Message): Record<string, unknown> | undefined =>
  parts.map(({ data }) => Metadata.safeParse(data).data).find(Boolean);

/** The conversation once `heard` has been given this answer. */
export function answered({ task }: Conversation, heard: Message, answer: Answer): Conversation {
  const { text, state, dialogue, artifact, metadata } = answer;
  const ids = { taskId: task.id, contextId: task.contextId };
  const message: Message = {
    ...ids,
    messageId: randomUUID(),
    role: 'ROLE_AGENT',
    parts: [{ text }],
    metadata,
  };
  const earlier = task.history.toReversed();
  const kept = earlier.slice(
    0,
    countFitting(earlier, (past) => JSON.stringify(past).length, MAX_HISTORY_CHARS),
  );
  const others = task.artifacts.filter(({ name }) => name !== artifact?.name);
  return {
    dialogue,
    task: {
      ...task,
      status: { ...statusNow(state), message },
      history: [...kept.reverse(), { ...heard, ...ids }, message],
      artifacts: artifact ? [...others, { ...artifact, artifactId: artifact.name }] : others,
      metadata,
    },
  };
}

/** Logs a turn with Connect as an invocation. The turn stands even if the registry is away. */
export async function logTurn(
  { services }: Context,
  { body, callerId }: MessageRequest,
  { task, startedAt }: { task: Task; startedAt: number },
  call: Call,
): Promise<Receipt> {
  const id = randomUUID();
  const latencyMs = Math.round(performance.now() - startedAt);
  const sizes = { requestSize: body.length, responseSize: Buffer.byteLength(textOf(task.status.message)) };
  const invocation = { id, agentId: CONNECT_AGENT_ID, status: 'success', latencyMs, callerId, ...sizes };
  const logged = await orStale(services.registry.recordInvocation(invocation, call), call);
  return {
    invocation_id: logged ? id : null,
    agent_id: CONNECT_AGENT_ID,
    latency_ms: latencyMs,
    mode: 'builtin',
    proxied_at: new Date().toISOString(),
  };
}
