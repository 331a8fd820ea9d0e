// Paid tasks, which live in the log, as A2A shows them.

import { JsonRpcUnsupportedOperationError, TaskNotCancelableError } from '@a2a-js/sdk/errors';
import { hasEnded, State, type Task, type TaskPage } from '#lib/api/a2a';
import type { TaskSummary, Tasks, TaskThread } from '#lib/api/tasks';
import { isId } from '#lib/protocol/event';
import { Refusal } from '#lib/runtime/refusal';
import { publicUrl } from '#lib/runtime/settings';
import type { ListTasksRequest } from '#proto/ledger/v1/ledger';
import type { Exchange } from './exchange.js';

/** The ledger cannot filter by A2A state, so one request looks through at most this many of its pages. */
const MAX_PAGES_SEARCHED = 10;

type Standing = Pick<TaskSummary, 'task_id' | 'status' | 'final' | 'outcome'>;

export const isNative = ({ agent }: Exchange, id: string): boolean =>
  agent === 'greeter' && isId(id.toLowerCase());

/** An A2A task cannot leave a terminal state, so an outcome that may yet change is still `working`. */
function stateOf({ status, final, outcome }: Standing): State {
  if (!final) return status === 'pending' ? State.submitted : State.working;
  if (status === 'cancelled') return State.canceled;
  return outcome === 'passed' ? State.completed : State.failed;
}

function project({ settings }: Exchange, task: Standing, more: object): Task {
  const { task_id: id, status, final, outcome } = task;
  const view = `${publicUrl(settings)}/api/task/${id}`;
  const metadata = { anp2_status: status, anp2_final: final, anp2_outcome: outcome, anp2_native_view: view };
  return {
    id,
    contextId: id,
    status: { state: stateOf(task) },
    history: [],
    artifacts: [],
    metadata: { ...metadata, ...more },
  };
}

export async function getNativeTask(exchange: Exchange, id: string): Promise<Task> {
  const { json } = await exchange.services.ledger.getTask({ id: id.toLowerCase() }, exchange.call);
  const { status, consensus, results, events, ...thread }: TaskThread = JSON.parse(json);
  if (status === 'unknown') throw new Refusal(404, 'that event is not a task request');
  const standing = { ...thread, status, outcome: consensus?.verdict ?? null };
  return {
    ...project(exchange, standing, { thread_event_count: events.length }),
    artifacts: results.map(({ id: artifactId, content }) => ({
      artifactId,
      name: 'result',
      description: "The content of the provider's kind 52 event",
      parts: [{ text: content }],
    })),
  };
}

/** Always refuses: only the requester's key can cancel, and the hall does not hold it. */
export function refuseToCancel({ isLegacy }: Exchange, task: Task): never {
  const { anp2_status: status, anp2_native_view } = task.metadata;
  const message =
    status === 'pending'
      ? 'only its requester can cancel this task, by publishing a signed kind 55 event that names it in an e tag'
      : `this task is ${status}${hasEnded(task) ? '' : ' and not final'}; only a pending task can be cancelled`;
  if (!isLegacy) throw new TaskNotCancelableError(message);
  const data = { task_id: task.id, current_state: status, anp2_native_view };
  throw new JsonRpcUnsupportedOperationError({ message, data });
}

export async function listNativeTasks(
  exchange: Exchange,
  request: ListTasksRequest,
  state?: string,
): Promise<TaskPage> {
  const tasks: Task[] = [];
  let { cursor } = request;
  for (let pages = 0; pages < MAX_PAGES_SEARCHED; pages++) {
    const limit = request.limit - tasks.length;
    const page = await exchange.services.ledger.listTasks({ ...request, limit, cursor }, exchange.call);
    for (const summary of (JSON.parse(page.json) as Tasks).tasks) {
      const { requester, capability, requested_at } = summary;
      if (state && stateOf(summary) !== state) continue;
      tasks.push(project(exchange, summary, { requester, capability, created_at: requested_at }));
    }
    cursor = page.nextCursor;
    if (!cursor || !state || tasks.length === request.limit) break;
  }
  return { tasks, nextPageToken: cursor ?? '', totalSize: tasks.length };
}
