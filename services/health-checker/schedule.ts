import { randomUUID } from 'node:crypto';
import type { Check } from '#lib/api/health';
import { type Health, storedTime } from '#lib/api/registry-feed';
import { insertRows } from '#lib/runtime/database/insert';
import { type Claim, Leases, later } from '#lib/runtime/leases';
import { log } from '#lib/runtime/log';
import { merged } from '#lib/runtime/merge';
import { Outbound } from '#lib/runtime/outbound/client';
import { ownCall } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { Settings } from '#lib/runtime/settings';
import type { HealthChange } from '#proto/registry/v1/registry';
import { type Finding, probe, type Target } from './probe.js';
import { type Standing, standingAfter, waitAfter } from './rules.js';

/** How soon an agent is probed again when the registry could not be told of its state. */
const UNREPORTED_WAIT_MS = 30_000;
const REPORTED_AT_ONCE = 500;

/** Each lane has its own probes, so agents that hang wait only for each other. */
const LANES = ['new', 'prompt', 'suspect', 'troubled'] as const;

interface Tally extends Standing {
  refusal: string | null;
  last_seen: Date | null;
  checks: number;
  ups: number;
}

interface Job extends Claim, Tally {
  target: Target;
  registry_state: Health;
}

interface Result {
  row: Tally & { lane: (typeof LANES)[number]; due_at: Date };
  check: object | undefined;
}

/** `NODE_ENV=test` stops checks in agennect too. */
export const isProbing = (settings: Settings): boolean =>
  settings.HEALTH_CHECK_INTERVAL > 0 && settings.NODE_ENV !== 'test';

export async function startProbing(runtime: ServiceRuntime<'registry'>): Promise<Leases<Job, Result>> {
  const { HEALTH_CHECK_INTERVAL, HEALTH_CHECK_TIMEOUT, HEALTH_CHECK_CONCURRENCY } = runtime.settings;
  const outbound = new Outbound(runtime);
  const report = reporter(runtime);

  async function run(job: Job, stopping: AbortSignal): Promise<Result | undefined> {
    const found = await probe(outbound, job.target, HEALTH_CHECK_TIMEOUT, stopping);
    if (stopping.aborted) return undefined;
    const finding = 'refusal' in found ? undefined : found;
    const tally = tallyAfter(job, found);

    // Reporting under the lease keeps an agent's changes in order. One that is lost is made again
    // after the next probe, because the registry's state still differs.
    const isNews = tally.state !== job.state || tally.state !== job.registry_state;
    const change = {
      id: job.id,
      url: job.target.url,
      health: tally.state,
      error: finding?.error_msg ?? undefined,
    };
    const isReported = !isNews || (await report(change));

    const waitMs = Math.min(
      waitAfter(tally, HEALTH_CHECK_INTERVAL),
      isReported ? Infinity : UNREPORTED_WAIT_MS,
    );
    return {
      row: { ...tally, lane: laneOf(tally), due_at: later(job.claimed_at, waitMs) },
      check: finding && checkOf(job, finding),
    };
  }

  const leases = new Leases<Job, Result>(
    {
      table: 'health_checker.agents',
      lanes: `SELECT unnest('{${LANES}}'::text[]) AS lane`,
      laneWidth: HEALTH_CHECK_CONCURRENCY,
      run,
      record: (tx, results) =>
        insertRows(
          tx,
          'health_checker.checks',
          results.flatMap(({ check }) => check ?? []),
          'ON CONFLICT DO NOTHING',
        ),
    },
    runtime,
  );
  await leases.bringWithin(HEALTH_CHECK_INTERVAL);
  return leases;
}

function tallyAfter(job: Job, found: Finding | { refusal: string }): Tally {
  const { last_seen, checks, ups } = job;
  if ('refusal' in found)
    return { state: 'unknown', failures: 0, refusal: found.refusal, last_seen, checks, ups };
  return {
    ...standingAfter(job, found.status),
    refusal: null,
    last_seen: found.status === 'down' ? last_seen : job.claimed_at,
    checks: checks + 1,
    ups: ups + Number(found.status === 'up'),
  };
}

function laneOf({ state, failures }: Standing): (typeof LANES)[number] {
  if (state === 'down' || state === 'degraded') return 'troubled';
  return failures > 0 ? 'suspect' : 'prompt';
}

function checkOf({ id, claimed_at, checks, ups }: Job, finding: Finding): object {
  const check: Check = { id: randomUUID(), ...finding, checked_at: storedTime(claimed_at.getTime()) };
  return {
    agent_id: id,
    checked_at: claimed_at,
    checks_before: checks,
    ups_before: ups,
    json: JSON.stringify(check),
  };
}

/** Tells the registry of a change, and says whether it heard. */
function reporter({ services }: ServiceRuntime<'registry'>): (change: HealthChange) => Promise<boolean> {
  return merged(
    async (changes: HealthChange[]) => {
      try {
        await services.registry.reportHealth({ changes }, ownCall());
        return changes.map(() => true);
      } catch (err) {
        log.warn({ err }, 'cannot report health to the registry');
        return changes.map(() => false);
      }
    },
    { concurrency: 1, maxWeight: REPORTED_AT_ONCE },
  );
}
