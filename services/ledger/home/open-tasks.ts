// Pending tasks, by who would want them. A task that anyone may win is listed under each of its topics and
// under ANYONE; one that is reserved is listed under each key that may win it.

import { hash } from 'node:crypto';
import type { Change } from '#lib/protocol/book';
import { type SignedEvent, tagValues } from '#lib/protocol/event';
import { mayWin, type Task } from '#lib/protocol/task';
import type { Queries } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Context } from '../context.js';

export const ANYONE = '';
export const reservedFor = (agentId: string): string => agentId;
export const onTopic = (topic: string): string => hash('sha256', topic, 'base64');

/** Rounds of looking past tasks that turn out to be revoked, hidden or closed to the asker. */
const MAX_ROUNDS = 5;
const SPARE = 5;

export interface OpenTask {
  task: Task;
  request: SignedEvent;
}

export const topicsOf = (request: SignedEvent): string[] => [
  ...new Set([...tagValues(request, 't'), ...tagValues(request, 'cap_wanted')]),
];

export async function saveOpenTasks(tx: Queries, changes: Change[]): Promise<void> {
  const closed = new Set(changes.filter(({ task }) => task.status !== 'pending').map(({ task }) => task.seq));
  const rows = changes.flatMap(({ before, task, entry }) => {
    if (before || !entry || closed.has(task.seq)) return [];
    const topics = new Set([...topicsOf(entry.event), task.capability ?? '']);
    const keys = task.providers?.map(reservedFor) ?? [ANYONE, ...[...topics].map(onTopic)];
    return keys.map((key) => ({
      key,
      seq: task.seq,
      requester: task.requester,
      created_at: entry.event.created_at,
    }));
  });
  await Promise.all([
    tx.query('DELETE FROM ledger.open_tasks WHERE seq = ANY ($1::bigint[])', [[...closed]]),
    insertRows(tx, 'ledger.open_tasks', rows),
  ]);
}

const NEWEST = `
  SELECT found.created_at, found.seq, t.state, (SELECT json FROM ledger.steps WHERE task_id = t.id AND seq = t.seq) AS request
  FROM (
    SELECT DISTINCT one.* FROM unnest($1::text[]) AS wanted, LATERAL (
      SELECT created_at, seq FROM ledger.open_tasks
      WHERE key = wanted AND requester <> $2 AND created_at >= $3 AND (created_at, seq) < ($4, $5)
      ORDER BY created_at DESC, seq DESC LIMIT $6
    ) one ORDER BY created_at DESC, seq DESC LIMIT $6
  ) found, LATERAL (SELECT * FROM ledger.tasks WHERE seq = found.seq OFFSET 0) t
  ORDER BY found.created_at DESC, found.seq DESC`;

interface Wanted {
  keys: string[];
  agentId: string;
  since: number;
  limit: number;
}

/** Others' newest tasks under these keys that the agent could win now. Catch up with the log first. */
export async function findOpenTasks(
  { db, services }: Context,
  { keys, agentId, since, limit }: Wanted,
  call: Call,
): Promise<OpenTask[]> {
  const found: OpenTask[] = [];
  let before = [Number.MAX_SAFE_INTEGER, 0];
  for (let round = 1; round <= MAX_ROUNDS && found.length < limit; round++) {
    const count = limit + SPARE * round;
    const rows = await db.query<{ created_at: number; seq: number; state: string; request: string }>(NEWEST, [
      keys,
      agentId,
      since,
      ...before,
      count,
    ]);
    const last = rows.at(-1);
    if (!last) break;
    const open = rows.map(
      (row): OpenTask => ({ task: JSON.parse(row.state), request: JSON.parse(row.request) }),
    );
    const visible = await services.relay.findVisible({ ids: open.map(({ task }) => task.id) }, call);
    found.push(...open.filter(({ task }) => mayWin(task, agentId) && visible.ids.includes(task.id)));
    if (rows.length < count) break;
    before = [last.created_at, last.seq];
  }
  return found.slice(0, limit);
}
