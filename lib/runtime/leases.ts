// Scheduled work that replicas share. A job is a row with a due time. Claiming it moves that time
// a little ahead, and its holder keeps moving it, so the job of a replica that dies comes due again.

import { setMaxListeners } from 'node:events';
import type { Database, Transaction } from './database/database.js';
import type { Lifetime } from './lifetime.js';
import { log } from './log.js';
import { merged } from './merge.js';

const LEASE_MS = 15_000;
const RENEW_MS = 4000;
/** How soon a replica notices jobs that another has scheduled. */
const POLL_MS = 1000;
/** Jobs that come due this close together are claimed together. */
const TICK_MS = 50;

const LEASE_END = `now() + interval '${LEASE_MS} milliseconds'`;

/** A table of jobs has these, a text `id` and an index on `(lane, due_at)`. A null `due_at` means no work. */
export const LEASE_COLUMNS = 'lane text COLLATE "C" NOT NULL, due_at timestamptz, lease uuid';

export interface Claim {
  id: string;
  lane: string;
  lease: string;
  /** By the database's clock, as `due_at` is. */
  claimed_at: Date;
}

/** What to write to a job's row once it has run. Every outcome of a table has the same columns. */
export interface Outcome {
  row: { due_at: Date | null };
}

export interface LeaseOptions<Job, Result> {
  table: string;
  /** A query with the `lane` of each open lane. Jobs wait only for those of their own lane. */
  lanes: string;
  /** How many jobs of one lane a replica runs at once. */
  laneWidth: number;
  /** Gets the job's row and its lane's. It may give up, with undefined, once the process is stopping. */
  run(job: Job, stopping: AbortSignal): Promise<Result | undefined>;
  /** Joins the transaction that ends these jobs. A job whose `lease` was changed meanwhile is left out. */
  record?(tx: Transaction, results: Result[]): Promise<void>;
}

interface Ended<Result> {
  job: Claim;
  result: Result;
}

/** Runs each job when it is due, on one replica at a time, and again if that one does not finish. */
export class Leases<Job extends Claim, Result extends Outcome = Outcome> {
  readonly #db: Database;
  readonly #options: LeaseOptions<Job, Result>;
  readonly #running = new Map<Job, Promise<void>>();
  readonly #stopping = new AbortController();
  readonly #end = merged((ended: Ended<Result>[]) => this.#endAll(ended), { concurrency: 1 });
  #claiming: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isWoken = false;

  constructor(options: LeaseOptions<Job, Result>, { db, lifetime }: { db: Database; lifetime: Lifetime }) {
    this.#db = db;
    this.#options = options;
    setMaxListeners(0, this.#stopping.signal);
    lifetime.every(RENEW_MS, `renewing leases on ${options.table}`, () =>
      this.#setDue([...this.#running.keys()], LEASE_END),
    );
    lifetime.onStop(async () => {
      this.#stopping.abort();
      await this.#claiming;
      clearTimeout(this.#timer);
      await Promise.all(this.#running.values());
    });
    this.wake();
  }

  /** Looks for due jobs now. Call it after committing some. */
  wake(): void {
    this.#isWoken = true;
    if (!this.#stopping.signal.aborted) this.#claiming ??= this.#claimWhileWoken();
  }

  /** For a start with a shorter interval than the jobs were scheduled by. */
  async bringWithin(intervalMs: number): Promise<void> {
    const { table, lanes } = this.#options;
    const limit = `now() + $1 * interval '1 millisecond'`;
    await this.#db.query(
      `UPDATE ${table} SET due_at = ${limit} WHERE id = ANY (ARRAY(
         SELECT id FROM ${table} WHERE lane = ANY (ARRAY(SELECT lane FROM (${lanes}) lanes))
           AND due_at > ${limit} AND lease IS NULL FOR UPDATE SKIP LOCKED))`,
      [intervalMs],
    );
  }

  async #claimWhileWoken(): Promise<void> {
    clearTimeout(this.#timer);
    let waitMs: number;
    do {
      this.#isWoken = false;
      waitMs = await this.#claim().catch((err: unknown) => {
        log.warn({ err }, `cannot claim from ${this.#options.table}; still trying`);
        return POLL_MS;
      });
    } while (this.#isWoken && !this.#stopping.signal.aborted);
    this.#timer = setTimeout(() => this.wake(), Math.min(POLL_MS, Math.max(TICK_MS, waitMs)));
    this.#claiming = undefined;
  }

  /** Starts the due jobs that there is room for, and says how long it is until the next. */
  async #claim(): Promise<number> {
    const { table, lanes, laneWidth } = this.#options;
    const busy: Record<string, number> = {};
    for (const { lane } of this.#running.keys()) busy[lane] = (busy[lane] ?? 0) + 1;

    const [jobs = [], [next] = []] = await this.#db.commit<Job & { wait_ms: number | null }>([
      {
        sql: `WITH lanes AS MATERIALIZED (${lanes}), claimed AS (
            UPDATE ${table} SET due_at = ${LEASE_END}, lease = gen_random_uuid() WHERE id = ANY (ARRAY(
              SELECT id FROM lanes, LATERAL (
                SELECT id FROM ${table} WHERE lane = lanes.lane AND due_at <= now() ORDER BY due_at
                LIMIT ${laneWidth} - coalesce(($1::jsonb ->> lanes.lane)::int, 0) FOR UPDATE SKIP LOCKED) due))
            RETURNING *)
          SELECT *, now() AS claimed_at FROM claimed JOIN lanes USING (lane)`,
        params: [busy],
      },
      {
        sql: `SELECT 1000 * extract(epoch FROM min((
            SELECT min(due_at) FROM ${table} WHERE lane = lanes.lane AND due_at > now())) - now()) AS wait_ms
          FROM (${lanes}) lanes`,
      },
    ]);
    for (const job of jobs) this.#running.set(job, this.#run(job));
    return next?.wait_ms ?? POLL_MS;
  }

  async #run(job: Job): Promise<void> {
    try {
      const result = await this.#options.run(job, this.#stopping.signal);
      await (result ? this.#end({ job, result }) : this.#setDue([job], 'now(), lease = NULL'));
    } catch (err) {
      log.warn({ err }, `a job of ${this.#options.table} failed; it runs again when its lease ends`);
    }
    this.#running.delete(job);
    this.wake();
  }

  async #setDue(jobs: Claim[], dueAt: string): Promise<void> {
    if (jobs.length === 0) return;
    const { table } = this.#options;
    await this.#db.query(updateHeld(table, `due_at = ${dueAt}`), keysOf(jobs));
  }

  async #endAll(ended: Ended<Result>[]): Promise<undefined[]> {
    const { table, record } = this.#options;
    const rows = Object.fromEntries(ended.map(({ job, result }) => [job.lease, result.row]));
    const columns = Object.keys(ended[0]?.result.row ?? {}).join(', ');
    await this.#db.transaction(async (tx) => {
      const outcome = `SELECT ${columns} FROM jsonb_populate_record(NULL::${table}, $3::jsonb -> job.lease::text)`;
      const held = await tx.query<{ lease: string }>(
        updateHeld(table, `lease = NULL, (${columns}) = (${outcome})`),
        [...keysOf(ended.map(({ job }) => job)), rows],
      );
      const leases = new Set(held.map(({ lease }) => lease));
      await record?.(
        tx,
        ended.filter(({ job }) => leases.has(job.lease)).map(({ result }) => result),
      );
    });
    return ended.map(() => undefined);
  }
}

/** Changes the rows whose leases still hold, and gives those. Locking in `id` order keeps writers from deadlock. */
const updateHeld = (table: string, assignments: string): string => `
  WITH held AS MATERIALIZED (
    SELECT id, lease FROM ${table} WHERE id = ANY ($1::text[]) AND lease = ANY ($2::uuid[]) ORDER BY id FOR UPDATE
  ), changed AS (UPDATE ${table} job SET ${assignments} WHERE id = ANY (ARRAY(SELECT id FROM held)))
  SELECT lease FROM held`;

const keysOf = (jobs: Claim[]): unknown[] => [jobs.map(({ id }) => id), jobs.map(({ lease }) => lease)];

export const later = (time: Date, ms: number): Date => new Date(time.getTime() + ms);

const PRUNE_INTERVAL_MS = 60_000;
const PRUNED_AT_ONCE = 5000;

/** Keeps deleting the record of past jobs: rows whose indexed `column` is older than `keptMs`. */
export function keepPruned(
  { db, lifetime }: { db: Database; lifetime: Lifetime },
  table: string,
  column: string,
  keptMs: number,
): void {
  const sql = `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM ${table} WHERE ${column} < now() - $1 * interval '1 millisecond'
    ORDER BY ${column} LIMIT ${PRUNED_AT_ONCE} FOR UPDATE SKIP LOCKED)) RETURNING 1`;
  lifetime.every(PRUNE_INTERVAL_MS, `pruning ${table}`, async (stopping) => {
    let count = PRUNED_AT_ONCE;
    while (count === PRUNED_AT_ONCE && !stopping.aborted) count = (await db.query(sql, [keptMs])).length;
  });
}
