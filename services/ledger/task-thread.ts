import type { TaskState } from '#lib/api/tasks';
import { Kind } from '#lib/protocol/kinds';
import { isFinal, type Task, verdictCount } from '#lib/protocol/task';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { fitting, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { jsonArray, jsonObject } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { GetTaskRequest } from '#proto/ledger/v1/ledger';
import type { ThreadEvent } from '#proto/relay/v1/relay';
import type { Context } from './context.js';

interface Step extends ThreadEvent {
  received_at: number;
  /** The task's, on its request's row. One query gives both from one snapshot. */
  state: string | null;
}

const MAX_STEPS = 1000;

const STEPS = withinBytes(
  `SELECT * FROM ledger.steps WHERE task_id = $1 ORDER BY seq LIMIT ${MAX_STEPS}`,
  `seq, id, kind, created_at AS "createdAt", received_at,
   CASE WHEN kind = ${Kind.request} THEN (SELECT state FROM ledger.tasks WHERE tasks.id = $1) END AS state`,
  'seq',
  // Room for a request, an accept and a result of any size.
  MAX_MESSAGE_BYTES,
);

/**
 * A task and its thread. The events that took effect are the ledger's own copies, so they are on every page
 * and no flood of others can push them off. The rest come from the relay, a page at a time.
 */
export async function getTask(
  { db, log, services }: Context,
  request: GetTaskRequest,
  call: Call,
): Promise<Document> {
  const [thread] = await Promise.all([
    orStale(services.relay.getThread(request, call), call),
    log.catchUp(call),
  ]);
  const steps = fitting<Step>(await db.query<Measured<Step>>(STEPS, [request.id]));
  const task: Task | undefined = steps[0]?.state ? JSON.parse(steps[0].state) : undefined;

  const events = [
    ...new Map([...(thread?.events ?? []), ...steps].map((event) => [event.id, event])).values(),
  ];
  if (events.length === 0)
    throw thread ? new Refusal(404, 'task not found') : unavailable('the relay service is unavailable');
  events.sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));

  const listOf = (belongs: (event: ThreadEvent) => boolean) =>
    jsonArray(events.filter(belongs).map(({ json }) => json));
  const ofKind = (kind: number) => listOf((event) => event.kind === kind);
  const state = Object.entries(stateOf(request.id, task, steps)).map(([name, value]) => [
    name,
    JSON.stringify(value),
  ]);
  const json = jsonObject({
    ...Object.fromEntries(state),
    request: steps[0]?.json ?? 'null',
    accepts: ofKind(Kind.accept),
    results: listOf((event) => event.id === task?.resultId),
    verifies: ofKind(Kind.verdict),
    payments: ofKind(Kind.payment),
    cancels: ofKind(Kind.cancel),
    events: listOf(() => true),
  });
  return { json, nextCursor: thread?.nextCursor };
}

function stateOf(id: string, task: Task | undefined, steps: Step[]): TaskState {
  return {
    task_id: id,
    status: task?.status ?? 'unknown',
    final: task ? isFinal(task) : false,
    panel: task?.panel ?? null,
    quorum: task?.quorum ?? null,
    deadline: task?.deadline ?? null,
    provider: task?.provider ?? null,
    winning_accept_id: task?.acceptId ?? null,
    consensus: task ? consensusOf(task) : null,
    counted: steps.map(({ id, seq, received_at }) => ({ id, seq, received_at })),
  };
}

function consensusOf(task: Task): TaskState['consensus'] {
  const { outcome, scores } = task;
  const score = scores.count > 0 ? scores.sum / scores.count : null;
  return outcome && { verdict: outcome, score, verifier_count: verdictCount(task) };
}
