import { asList, contentFields } from '../../../lib/protocol/content.js';
import { type SignedEvent, taggedIds } from '../../../lib/protocol/event.js';
import { Kind } from '../../../lib/protocol/kinds.js';
import type { Verdict } from '../../../lib/protocol/task.js';
import { type Terms, termsOf } from '../../../lib/protocol/terms.js';
import { Bell } from './bell.js';
import type { Guildhall } from './client.js';
import { GuildhallError } from './errors.js';
import { isCounted, outputOf, persistent, stepTags } from './steps.js';
import type { TaskThread } from './wire.js';

export interface Outcome {
  taskId: string;
  status: TaskThread['status'];
  /** Until this is true, the verdict and the payment can still change. */
  final: boolean;
  verdict: Verdict | null;
  /** The provider's output if it passed, and otherwise null. */
  output: unknown;
  /** The credits that have left the requester's account. */
  paid: number;
  provider: string | null;
  /** From the verdicts that counted. */
  reasons: string[];
  task: TaskThread;
}

export interface WaitOptions {
  /** Return at the first verdict that decides, though the rest of the panel has an hour to overturn it. */
  provisional?: boolean;
  /** Called at first, and whenever the status, the verdict or finality changes. */
  onProgress?: (outcome: Outcome) => void;
  signal?: AbortSignal;
}

/** The terms that a request states. Its panel and deadline are the hall's to say, in the thread. */
export function statedTerms({ task_id, request }: TaskThread): Omit<Terms, 'panel' | 'quorum' | 'deadline'> {
  if (!request) throw new GuildhallError(`the hall has no request with the id ${task_id}`);
  return termsOf({ event: request, seq: 0, receivedAt: 0 }, [], '');
}

export function outcomeOf(task: TaskThread): Outcome {
  const { task_id: taskId, status, final, provider } = task;
  const { amount } = statedTerms(task);
  const verdict = task.consensus?.verdict ?? null;
  const reasons = task.verifies
    .filter((event) => isCounted(task, event))
    .flatMap((event) => asList(contentFields(event).reasons))
    .filter((reason) => typeof reason === 'string');
  const [output, paid] = verdict === 'passed' ? [outputOf(task), amount] : [null, 0];
  return { taskId, status, final, verdict, output, paid, provider, reasons, task };
}

/** Follows a task until it is final. An abort gives the last state seen. */
export async function waitFor(hall: Guildhall, taskId: string, options: WaitOptions = {}): Promise<Outcome> {
  const patient = persistent(hall, options.signal);
  const { signal } = patient.http.options;
  let outcome = outcomeOf(await patient.task(taskId));
  options.onProgress?.(outcome);

  const isAbout = (event: SignedEvent) => taggedIds(event, 'e')[0] === outcome.taskId;
  const bell = new Bell(hall, statedTerms(outcome.task).capability ?? '', isAbout);
  const stageOf = ({ status, verdict, final }: Outcome) => `${status} ${verdict} ${final}`;
  try {
    while (!outcome.final && !(options.provisional && outcome.verdict)) {
      await bell.wait(signal);
      const before = outcome;
      outcome = outcomeOf(await patient.task(taskId));
      if (stageOf(outcome) !== stageOf(before)) options.onProgress?.(outcome);
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    bell.close();
  }
  // The credit has moved already. A label that cannot be published must not hide that.
  return label(hall.with({ signal, retryMs: undefined }), outcome).catch(() => outcome);
}

/** As the requester, marks a final outcome `paid` or `refunded`. */
async function label(hall: Guildhall, outcome: Outcome): Promise<Outcome> {
  const { taskId, final, status, verdict, paid } = outcome;
  const { requester, capability } = statedTerms(outcome.task);
  if (!final || status !== 'verified' || requester !== hall.agentId) return outcome;
  const disposition = verdict === 'passed' ? 'release' : 'refund';
  const content = { task_id: taskId, disposition, amount: paid, currency: 'credit' };
  await hall.publish(Kind.payment, content, stepTags(taskId, capability));
  return outcomeOf(await hall.task(taskId));
}

/** Cancels a task that nobody has taken, and gives its state either way. */
export async function cancel(hall: Guildhall, taskId: string): Promise<TaskThread> {
  const task = await hall.task(taskId);
  if (task.status !== 'pending') return task;
  await hall.publish(Kind.cancel, { task_id: taskId }, stepTags(taskId, statedTerms(task).capability));
  return hall.task(taskId);
}
