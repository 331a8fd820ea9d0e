import { keyPairOf } from '#lib/protocol/signing';
import { type Database, only } from '#lib/runtime/database/database';
import { SetupError } from '#lib/runtime/refusal';
import { required, type Settings } from '#lib/runtime/settings';
import type { FeedHead } from '#proto/common/v1/common';
import type { Identity } from './context.js';

/** The database's clock, which every replica shares, in Unix seconds. */
export const NOW = 'floor(extract(epoch FROM clock_timestamp()))::bigint';

/** Stores the operator and the treasury at first start. Balances depend on both, so they can never change. */
export async function claimLog(db: Database, settings: Settings): Promise<Identity> {
  const operator = keyPairOf(required(settings, 'OPERATOR_KEY'));
  const treasury = settings.TREASURY_AGENT_ID ?? operator.agentId;
  await db.query('INSERT INTO relay.head (operator, treasury) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    operator.agentId,
    treasury,
  ]);
  const stored = only(
    await db.query<{ operator: string; treasury: string }>('SELECT operator, treasury FROM relay.head'),
  );
  if (stored.operator !== operator.agentId) {
    throw new SetupError(
      `This log belongs to the operator ${stored.operator}, but OPERATOR_KEY is the key of ${operator.agentId}. ` +
        'Start with the key that the log was created with.',
    );
  }
  if (stored.treasury !== treasury) {
    throw new SetupError(`This log's treasury is ${stored.treasury}. Set TREASURY_AGENT_ID to that.`);
  }
  return { operator, treasury };
}

/**
 * The last seq, and a time that no later event can precede. The stored clock is such a time, because
 * writers never go below it. Moving it on takes the writers' lock, at most once a second.
 */
export async function readHead(db: Database): Promise<FeedHead> {
  const rows = await db.query<FeedHead>(`
    WITH moved AS (
      UPDATE relay.head SET clock = greatest(clock, ${NOW})
      WHERE (SELECT clock < ${NOW} FROM relay.head) AND NOT is_importing
      RETURNING seq, clock
    )
    SELECT seq, clock AS time FROM moved
    UNION ALL SELECT seq, clock FROM relay.head WHERE NOT EXISTS (SELECT FROM moved)`);
  return only(rows);
}
