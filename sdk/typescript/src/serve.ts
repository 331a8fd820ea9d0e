// The loop that working and verifying share: find tasks, and handle a few at a time.

import { Kind } from '../../../lib/protocol/kinds.js';
import { Bell } from './bell.js';
import type { Guildhall } from './client.js';
import { reasonOf } from './errors.js';
import { checkWhole, persistent } from './steps.js';
import { anyOf, pause } from './time.js';
import type { TaskSummary } from './wire.js';

const BEAT_MS = 300_000;
const RETRY_FAILED_MS = 60_000;
export const LIST_PAGE = 1000;

export interface Activity {
  type: 'ready' | 'skipped' | 'accepted' | 'resumed' | 'lost' | 'delivered' | 'judged' | 'failed';
  taskId?: string;
  detail?: string;
}

export interface ServeOptions {
  /** How many tasks to handle at once; 1 by default. */
  concurrency?: number;
  /** How long the handler has for one task; 300 by default. */
  timeoutSeconds?: number;
  /** Also take part in tasks that anyone may judge. */
  allowOpen?: boolean;
  onActivity?: (activity: Activity) => void;
  /** Take no more tasks, and return once those in hand are done. */
  drain?: AbortSignal;
  /** Stop at once. */
  signal?: AbortSignal;
}

export interface Duty {
  capability: string;
  /** The kinds of event that may bring a task. */
  wakesOn: number[];
  prepare?(hall: Guildhall): Promise<void>;
  find(hall: Guildhall): AsyncIterable<TaskSummary>;
  /** Why this key stays out of the task, if it does. */
  objection(task: TaskSummary): string | undefined;
  handle(hall: Guildhall, task: TaskSummary, limitMs: number): Promise<Omit<Activity, 'taskId'>>;
}

export async function serve(client: Guildhall, duty: Duty, options: ServeOptions): Promise<void> {
  const { concurrency = 1, timeoutSeconds = 300, onActivity } = options;
  checkWhole('the concurrency', concurrency, 1);
  checkWhole('the timeout', timeoutSeconds, 1);
  const hall = persistent(client, options.signal);
  const ended = new AbortController();
  const stopping = anyOf(hall.http.options.signal, options.drain, ended.signal);
  const finder = hall.with({ signal: stopping });

  const running = new Set<Promise<void>>();
  /** When each task that is still listed may be looked at again. */
  let notBefore = new Map<string, number>();

  async function run(task: TaskSummary): Promise<void> {
    const taskId = task.task_id;
    try {
      const ending = await duty.handle(hall, task, timeoutSeconds * 1000);
      onActivity?.({ ...ending, taskId });
    } catch (error) {
      notBefore.set(taskId, Date.now() + RETRY_FAILED_MS);
      const detail = hall.http.options.signal?.aborted ? 'stopped before it was done' : reasonOf(error);
      onActivity?.({ type: 'failed', taskId, detail });
    }
  }

  async function sweep(): Promise<void> {
    const listed = new Map<string, TaskSummary>();
    for await (const task of duty.find(finder)) listed.set(task.task_id, task);
    notBefore = new Map([...notBefore].filter(([taskId]) => listed.has(taskId)));

    for (const [taskId, task] of [...listed].reverse()) {
      if ((notBefore.get(taskId) ?? 0) > Date.now()) continue;
      notBefore.set(taskId, Infinity);
      const isOpen = task.panel.kind === 'open' && !options.allowOpen;
      const detail = isOpen ? 'its panel is open, so anyone could judge it' : duty.objection(task);
      if (detail) {
        onActivity?.({ type: 'skipped', taskId, detail });
        continue;
      }
      while (running.size >= concurrency) await Promise.race(running);
      if (stopping.aborted) return;
      const job = run(task).finally(() => running.delete(job));
      running.add(job);
    }
  }

  const bell = new Bell(client, duty.capability, ({ kind }) => duty.wakesOn.includes(kind));
  try {
    // Not the persistent client, so that a wrong address is an error and not an endless wait.
    await beat(client.with({ signal: stopping }));
    await duty.prepare?.(finder);
    void keepBeating(finder, stopping);
    onActivity?.({ type: 'ready' });
    for (;;) {
      await sweep();
      await bell.wait(stopping);
    }
  } catch (error) {
    if (!stopping.aborted) throw error;
  } finally {
    ended.abort();
    bell.close();
    await Promise.all(running);
  }
}

const beat = (hall: Guildhall) => hall.publish(Kind.beat, { status: 'ok' });

async function keepBeating(hall: Guildhall, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await pause(BEAT_MS, signal);
    // A refusal that lasts also ends the sweep, which reports it.
    await beat(hall).catch(() => {});
  }
}
