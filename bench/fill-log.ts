// A log of 100,000 events by 1,000 keys, with 2,000 tasks and 5,000 votes, all times the scale.

import type { BatchResults } from '#lib/api/events';
import { MAX_BATCH_EVENTS } from '#lib/api/events';
import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { Economy } from './economy.js';
import { runLoad } from './load.js';
import { publishRequests } from './publish.js';
import { OwnTarget, type Target } from './run.js';
import { KEYS, mixedEvents, signersOf } from './workload.js';

const ROUNDS = 20;
const EVENTS_PER_ROUND = 5000;
const TASKS_PER_ROUND = 100;
const VOTES_PER_ROUND = 250;
/** One task in this many stays open, and the rest settle. */
const OPEN_EVERY = 5;

export interface FilledLog {
  size: number;
  keys: string[];
  taskIds: string[];
  /** A sample. */
  eventIds: string[];
  /** The range of `created_at`. */
  times: [number, number];
}

export async function fillLog(target: Target): Promise<FilledLog> {
  const { seed, scale } = target.options;
  const rounds = Math.ceil(ROUNDS * scale);
  const signers = signersOf(seed, (rounds * KEYS) / ROUNDS);
  const isOwn = target instanceof OwnTarget;
  const economy = new Economy(seed, signers, !isOwn);
  const [taskIds, eventIds, startedAt] = [[] as string[], [] as string[], unixNow()];

  for (let round = 0; round < rounds; round++) {
    const tasks = Array.from({ length: TASKS_PER_ROUND }, () => economy.task());
    const events = [
      ...signers.filter((_, index) => index % rounds === round).flatMap((by) => economy.introduce(by)),
      ...tasks.flatMap((steps, index) => (index % OPEN_EVERY === 0 ? steps.slice(0, 1) : steps)),
      ...Array.from({ length: VOTES_PER_ROUND }, () => economy.vote()),
    ];
    events.push(...mixedEvents(`${seed} ${round}`, EVENTS_PER_ROUND - events.length, signers));
    taskIds.push(...tasks.flatMap(([request]) => request?.id ?? []));
    eventIds.push(...events.filter((_, index) => index % 100 === 0).map(({ id }) => id));
    if (isOwn) await importEvents(target, events);
    else await runLoad(target.url, publishRequests(target.url, events, 1), 1);
  }
  if (isOwn) await finishImport(target);
  const keys = signers.map(({ agentId }) => agentId);
  return { size: rounds * EVENTS_PER_ROUND, keys, taskIds, eventIds, times: [startedAt, unixNow()] };
}

export async function importEvents(target: OwnTarget, events: SignedEvent[]): Promise<void> {
  for (let start = 0; start < events.length; start += MAX_BATCH_EVENTS) {
    const batch = events.slice(start, start + MAX_BATCH_EVENTS);
    const { results } = await target.call<BatchResults>('POST', '/v1/admin/import/events', batch);
    const refused = results.find(({ accepted }) => !accepted);
    if (refused) throw new Error(`An event was refused: ${refused.detail}`);
  }
}

/** Returns once the ledger has read all of it. */
export async function finishImport(target: OwnTarget): Promise<void> {
  await target.call('POST', '/v1/admin/import/finish');
  await target.fresh('/v1/economy');
}
