import { z } from 'zod';
import type { TaskSummary, Tasks } from '#lib/api/tasks';
import { isFinal, type Task } from '#lib/protocol/task';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { document, readCursor } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { ListTasksRequest } from '#proto/ledger/v1/ledger';
import { capabilityHash } from './book-store.js';
import type { Context } from './context.js';

interface TaskRow {
  seq: number;
  json: string;
}

const Cursor = z.tuple([z.int()]);

export function summaryOf(task: Task): TaskSummary {
  const { status, outcome, capability, requester, provider, amount, deadline, panel, quorum } = task;
  return {
    task_id: task.id,
    status,
    final: isFinal(task),
    outcome,
    capability,
    requester,
    provider,
    amount,
    requested_at: task.requestedAt,
    deadline,
    panel,
    quorum,
  };
}

export async function listTasks(
  { db, log }: Context,
  request: ListTasksRequest,
  call: Call,
): Promise<Document> {
  const { status, capability, requester, provider, limit } = request;
  const [before] = readCursor(request.cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER];
  const params = new Params();
  const filters = Object.entries({
    status,
    capability_hash: capability && capabilityHash(capability),
    requester,
    provider,
  })
    .filter(([, value]) => value !== undefined)
    .map(([column, value]) => `AND ${column} = ${params.add(value, 'text')}`);
  if (request.final !== undefined) filters.push(`AND due_at IS ${request.final ? '' : 'NOT'} NULL`);
  const tasks = `SELECT seq, state AS json FROM ledger.tasks WHERE seq < ${params.add(before, 'bigint')} ${filters.join(' ')}
    ORDER BY seq DESC LIMIT ${params.add(limit + 1, 'int')}`;

  await log.catchUp(call);
  const fetched = await db.query<Measured<TaskRow>>(
    withinBytes(tasks, 'seq', 'seq DESC', MAX_MESSAGE_BYTES),
    params.values,
  );
  const { rows, nextCursor } = jsonPage<TaskRow>(fetched, limit, ({ seq }) => [seq]);
  const summaries = rows.map(({ json }) => summaryOf(JSON.parse(json)));
  return document<Tasks>({ tasks: summaries, next_cursor: nextCursor ?? null }, nextCursor);
}
