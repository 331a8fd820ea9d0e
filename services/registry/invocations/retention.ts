import { MAX_HOURS } from '#lib/api/metrics';
import { type Database, only } from '#lib/runtime/database/database';
import { DAY, HOUR } from './rollups.js';

const BATCH_ROWS = 5000;

// An invocation stays until the last day's rollups have let go of it.
const OLD_INVOCATIONS = `
  DELETE FROM registry.invocations WHERE tick = ANY (ARRAY(
    SELECT tick FROM registry.invocations
    WHERE tick < $1 AND tick <= (SELECT day_edge FROM registry.invocation_clock WHERE only_row)
    ORDER BY tick LIMIT ${BATCH_ROWS}))`;

const OLD_HOURS = `
  DELETE FROM registry.invocation_hours WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM registry.invocation_hours WHERE hour < $1 ORDER BY hour LIMIT ${BATCH_ROWS}))`;

/** Deletes invocations older than `days`, and the hours that no window reaches, a batch at a time. */
export async function prune(db: Database, now: number, days: number, stopping?: AbortSignal): Promise<void> {
  async function drain(deletion: string, before: number): Promise<void> {
    const sql = `WITH gone AS (${deletion} RETURNING 1) SELECT count(*) FROM gone`;
    while (!stopping?.aborted) {
      if (only(await db.query<{ count: number }>(sql, [before])).count < BATCH_ROWS) return;
    }
  }
  await drain(OLD_INVOCATIONS, now - days * DAY);
  await drain(OLD_HOURS, Math.floor(now / HOUR) - MAX_HOURS);
}
