import { storedTime } from '#lib/api/registry-feed';
import type { Context } from './context.js';

const DAY_MS = 86_400_000;
const INTERVAL_MS = 3_600_000;
const EXPIRED_LOGIN_DAYS = 30;
const ROWS_AT_ONCE = 5000;

const daysAgo = (days: number): number => Date.now() - days * DAY_MS;

/** Drops logins that expired long ago, and audit rows past AUDIT_RETENTION_DAYS. Replicas may do so at once. */
export function startUpkeep({ db, lifetime, settings: { AUDIT_RETENTION_DAYS } }: Context): void {
  lifetime.every(INTERVAL_MS, 'pruning the registry', async (stopping) => {
    await db.query('DELETE FROM registry.tokens WHERE expires_at < $1', [
      storedTime(daysAgo(EXPIRED_LOGIN_DAYS)),
    ]);
    while (AUDIT_RETENTION_DAYS > 0 && !stopping.aborted) {
      const rows = await db.query(
        `DELETE FROM registry.audit WHERE seq = ANY (ARRAY(SELECT seq FROM registry.audit ORDER BY seq LIMIT $2))
         AND created_at < $1 RETURNING 1`,
        [storedTime(daysAgo(AUDIT_RETENTION_DAYS)), ROWS_AT_ONCE],
      );
      // The feed has a copy of each row, for webhooks. Its readers pass over the gaps.
      const copies = await db.query(
        `DELETE FROM registry.feed WHERE seq = ANY (ARRAY(
           SELECT seq FROM registry.feed WHERE type = 'event' AND time < $1 ORDER BY time LIMIT $2)) RETURNING 1`,
        [Math.floor(daysAgo(AUDIT_RETENTION_DAYS) / 1000), ROWS_AT_ONCE],
      );
      if (rows.length + copies.length === 0) return;
    }
  });
}
