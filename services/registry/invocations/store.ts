import type { Database } from '#lib/runtime/database/database';
import { merged } from '#lib/runtime/merge';
import { NOW, tallyDay, tallyHours } from './rollups.js';

export interface NewInvocation {
  id: string;
  agent_id: string;
  mode: 'sdk' | 'proxy';
  status: string;
  /** False for a report that came without a token. */
  authenticated: boolean;
  latency_ms: number;
  payload_size?: number | null | undefined;
  response_size?: number | null | undefined;
  error_msg?: string | null | undefined;
  caller_agent_id?: string | null | undefined;
  caller_id?: string | undefined;
}

const MAX_BATCH_ROWS = 500;
/** Longer text is cut, since a reporter does not send again what was refused. */
export const MAX_TEXT_CHARS = 1000;

const COLUMNS = `id, agent_id, mode, status, authenticated, latency_ms, payload_size, response_size,
  error_msg, caller_agent_id, caller_id`;

// Everything hangs on `clock`, so its lock is taken first, and ticks are in commit order.
const APPEND = `
  WITH clock AS (UPDATE registry.invocation_clock SET tick = ${NOW} + $2::int WHERE only_row RETURNING tick),
  changed AS (
    INSERT INTO registry.invocations (tick, ${COLUMNS})
    SELECT clock.tick - $2::int + ordinality, ${COLUMNS}
    FROM clock, json_populate_recordset(NULL::registry.invocations, $1) WITH ORDINALITY
    RETURNING *),
  ${tallyDay('+')}
  ${tallyHours}`;

const storable = (_key: string, value: unknown): unknown =>
  typeof value === 'string'
    ? value.slice(0, MAX_TEXT_CHARS).toWellFormed().replaceAll('\0', '\uFFFD')
    : value;

export type Append = (invocation: NewInvocation) => Promise<unknown>;

/** Stores invocations with their rollups. Whatever is waiting shares one statement and one commit. */
export const appender = (db: Database): Append =>
  merged(
    async (rows: NewInvocation[]) => {
      await db.query(APPEND, [JSON.stringify(rows, storable), rows.length]);
      return rows;
    },
    { concurrency: 1, maxWeight: MAX_BATCH_ROWS },
  );
