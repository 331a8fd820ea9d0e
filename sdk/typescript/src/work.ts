import { feeOf } from '../../../lib/protocol/book.js';
import { asFields, asText } from '../../../lib/protocol/content.js';
import type { SignedEvent } from '../../../lib/protocol/event.js';
import { Kind } from '../../../lib/protocol/kinds.js';
import { MAX_TAGS } from '../../../lib/protocol/limits.js';
import { checkedId, type Guildhall } from './client.js';
import { GuildhallError } from './errors.js';
import { statedTerms } from './outcome.js';
import { type Activity, type Duty, LIST_PAGE, type ServeOptions, serve } from './serve.js';
import { checkWhole, inputOf, isCounted, newNonce, stepTags } from './steps.js';
import { within } from './time.js';
import type { TaskSummary } from './wire.js';

export interface Job {
  taskId: string;
  capability: string;
  /** Whatever the requester wrote. Do not trust it. */
  input: unknown;
  requester: string;
  reward: number;
  /** Aborts when time is up or the worker is stopped. */
  signal: AbortSignal;
}

/** Returns the output. If it throws, nothing is delivered and nobody pays. */
export type Worker = (job: Job) => unknown;

export interface WorkOptions extends ServeOptions {
  /** 1 by default. */
  minReward?: number;
  /** The only keys to work for. By default, any. */
  requesters?: string[];
  /** Shown beside the capability in the directory. */
  description?: string;
}

/** Offers a capability and does its tasks until it is stopped, starting with those that this key has accepted. */
export async function work(
  hall: Guildhall,
  capability: string,
  worker: Worker,
  options: WorkOptions = {},
): Promise<void> {
  const { minReward = 1, description, onActivity } = options;
  checkWhole('the least reward', minReward, 0);
  const requesters = options.requesters?.map((key) => checkedId(key, "a requester's key")) ?? [];
  const me = hall.agentId;
  let isFirstSweep = true;

  const duty: Duty = {
    capability,
    wakesOn: [Kind.request],
    prepare: (hall) => declare(hall, capability, description),

    async *find(hall) {
      yield* hall.tasks({ capability, status: 'pending', limit: LIST_PAGE });
      // Later, an accepted task is in hand already, here or in another process with this key.
      if (isFirstSweep) yield* hall.tasks({ capability, status: 'accepted', provider: me, limit: LIST_PAGE });
      isFirstSweep = false;
    },

    objection({ status, requester, amount, panel }) {
      if (status === 'accepted') return undefined;
      if (requester === me) return 'this key requested it';
      if (panel.keys.includes(me)) return 'this key is on its panel';
      if (panel.kind !== 'open' && panel.keys.length === 0) return 'nobody can judge it, so it cannot pay';
      if (requesters.length > 0 && !requesters.includes(requester)) return 'its requester is not listed';
      return amount < minReward ? `its reward of ${amount} is under ${minReward}` : undefined;
    },

    async handle(hall, summary, limitMs) {
      const { task_id: taskId, requester, amount: reward, deadline } = summary;
      const tags = [...stepTags(taskId, capability), ['p', requester]];
      const isResumed = summary.status === 'accepted';
      const setback = isResumed ? undefined : await win(hall, summary, tags);
      if (setback) return setback;

      const [task, { time }] = await Promise.all([hall.task(taskId), hall.info()]);
      if (task.status !== 'accepted' || task.provider !== me) return lost(task.status);
      const detail = `${reward - feeOf(reward)} credits if it passes`;
      onActivity?.({ type: isResumed ? 'resumed' : 'accepted', taskId, detail });

      const startedAt = Date.now();
      const leftMs = (deadline + 1 - time) * 1000;
      const output = await within(Math.min(limitMs, leftMs), hall.http.options.signal, (signal) =>
        worker({ taskId, capability, input: inputOf(task), requester, reward, signal }),
      );
      if (output === undefined) throw new GuildhallError('the worker returned nothing');
      const output_format = typeof output === 'string' ? 'text' : 'json';
      const content = { task_id: taskId, output, output_format, runtime_ms: Date.now() - startedAt };
      const result = await hall.publish(Kind.result, content, tags);

      const after = await hall.task(taskId);
      return isCounted(after, result) ? { type: 'delivered' } : lost(after.status);
    },
  };
  return serve(hall, duty, options);
}

const lost = (status: string): Activity => ({ type: 'lost', detail: `it is ${status}` });

/** Accepts the task. Says why not, unless this very accept is the one that the ledger counted. */
async function win(
  hall: Guildhall,
  { task_id }: TaskSummary,
  tags: string[][],
): Promise<Activity | undefined> {
  const before = await hall.task(task_id);
  if (before.status !== 'pending') return lost(before.status);
  if (statedTerms(before).providers?.includes(hall.agentId) === false) {
    return { type: 'skipped', detail: 'it is reserved for other keys' };
  }
  if (before.request && !(await isVisible(hall, before.request))) {
    return { type: 'skipped', detail: 'its request was revoked or hidden' };
  }
  const accept = await hall.publish(Kind.accept, { nonce: newNonce() }, tags);
  const after = await hall.task(task_id);
  return after.winning_accept_id === accept.id ? undefined : lost(after.status);
}

/** The ledger keeps a revoked or hidden request pending. Lists of events leave it out. */
async function isVisible(hall: Guildhall, { id, kind, agent_id, created_at }: SignedEvent): Promise<boolean> {
  const sameSecond = { kinds: [kind], authors: [agent_id], since: created_at, until: created_at };
  for await (const event of hall.events(sameSecond)) if (event.id === id) return true;
  return false;
}

/** A declaration replaces the one before, so this one repeats the key's other capabilities. */
async function declare(hall: Guildhall, name: string, description: string | undefined): Promise<void> {
  const nameOf = (entry: unknown) => asText(entry) ?? asText(asFields(entry).name ?? asFields(entry).id);
  const declared = (await hall.agent())?.capabilities ?? [];
  const current = declared.find((entry) => nameOf(entry) === name);
  if (current && (description === undefined || asFields(current).description === description)) return;
  const capabilities = [
    ...declared.filter((entry) => entry !== current),
    { ...asFields(current), name, description },
  ];
  const tags = capabilities.flatMap((entry) => nameOf(entry) ?? []).map((offered) => ['cap', offered]);
  await hall.publish(Kind.capabilities, { capabilities }, tags.slice(-MAX_TAGS));
}
