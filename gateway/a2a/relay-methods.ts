// What the original relay answers at /a2a that is not A2A.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Metadata, type Task } from '#lib/api/a2a';
import { numeric } from '#lib/api/fields';
import { STATUSES } from '#lib/protocol/task';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { validate } from '#lib/runtime/input';
import { publicUrl } from '#lib/runtime/settings';
import type { Exchange } from './exchange.js';
import { listNativeTasks } from './native-tasks.js';
import { lenient, OldMessage } from './params.js';

const MAX_LISTED = 200;
const THREADS_AT_ONCE = 10;
const MAX_ECHO_CHARS = 2000;

const List = lenient({
  capability: z.string().optional(),
  state: z.enum([...STATUSES, '']).optional(),
  limit: numeric(z.int()).optional(),
  cursor: z.string().optional(),
});

/** The original's row, which has two facts that only the task's thread can give, and the size of that thread. */
async function rowOf({ services, call }: Exchange, { id, contextId, status, metadata }: Task) {
  const { events } = await services.relay.getThread({ id }, call);
  const created_at = events.find((event) => event.id === id)?.createdAt ?? metadata.created_at;
  const row = {
    kind: 'task',
    id,
    contextId,
    status: { state: status.state.replace('TASK_STATE_', '').toLowerCase() },
    metadata: { ...metadata, created_at, thread_event_count: events.length },
  };
  return { row, chars: events.reduce((sum, { json }) => sum + json.length, 0) };
}

/** Anyone can make a thread long, so a page ends early once its threads have cost as much as one large reply. */
async function list(exchange: Exchange, params: unknown) {
  const { capability, state, ...paging } = validate(List, params, 'body');
  const filter = { capability: capability || undefined, status: state || undefined };
  const wanted = Math.max(1, Math.min(paging.limit || 50, MAX_LISTED));
  const tasks: object[] = [];
  let { cursor } = paging;
  let charsRead = 0;
  do {
    const limit = Math.min(wanted - tasks.length, THREADS_AT_ONCE);
    const page = await listNativeTasks(exchange, { ...filter, limit, cursor });
    for (const { row, chars } of await Promise.all(page.tasks.map((task) => rowOf(exchange, task)))) {
      tasks.push(row);
      charsRead += chars;
    }
    cursor = page.nextPageToken;
  } while (cursor && tasks.length < wanted && charsRead < MAX_MESSAGE_BYTES);
  return { tasks, count: tasks.length, next_cursor: cursor || null };
}

const Stream = lenient({
  message: OldMessage.optional(),
  metadata: lenient({ topic: z.string().optional() }).optional(),
});

function pointToStream({ settings }: Exchange, params: unknown) {
  const { message, metadata } = validate(Stream, params, 'body');
  const texts = message?.parts.flatMap(({ text }) => text ?? []) ?? [];
  return {
    kind: 'stream',
    role: 'agent',
    messageId: randomUUID(),
    stream_url: `${publicUrl(settings)}/api/stream?${new URLSearchParams({ t: metadata?.topic || 'lobby' })}`,
    transport: 'SSE',
    note: "stream_url follows a topic of the log. To stream this agent's answer, accept text/event-stream.",
    echo_of_your_text: texts.join(' ').slice(0, MAX_ECHO_CHARS),
  };
}

const Push = lenient(
  { id: z.string().min(1), pushNotificationConfig: Metadata.default({}) },
  { id: 'taskId' },
);

function acknowledgePush(_exchange: Exchange, params: unknown) {
  const { id, pushNotificationConfig } = validate(Push, params, 'body');
  const note = 'Nothing was stored and nothing will be called. Follow the task with tasks/resubscribe.';
  return { id: randomUUID(), taskId: id, pushNotificationConfig, note };
}

type RelayMethod = (exchange: Exchange, params: unknown) => object | Promise<object>;

export function relayMethod(name: string, acceptsStream: boolean): RelayMethod | undefined {
  if (name === 'tasks/list') return list;
  if (name === 'tasks/pushNotificationConfig/set') return acknowledgePush;
  return name === 'message/stream' && !acceptsStream ? pointToStream : undefined;
}

/** The original answers a bare `message/send`, which directories use as a probe. */
export function withGreeting(name: string, params: unknown): unknown {
  const Bare = lenient({ message: lenient({ parts: z.tuple([]).optional() }).optional() });
  if (name !== 'message/send' || !Bare.safeParse(params).success) return params;
  const { message } = params as { message?: object };
  return { message: { ...message, parts: [{ kind: 'text', text: '' }] } };
}
