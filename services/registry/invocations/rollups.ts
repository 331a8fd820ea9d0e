// The SQL that keeps the rollups in step with the invocations, and the units that both are in.

export const SECOND = 1_000_000;
export const HOUR = 3600 * SECOND;
export const DAY = 24 * HOUR;

/** The scope of the whole hall. No agent has this id. */
export const HALL = '';

/** No step of a read touches more invocations than this. Figures over fewer are exact. */
export const MAX_ROWS_READ = 1000;

/**
 * The tick as an agent's indexes have it. The primary key cannot serve this expression, so the planner
 * never walks everyone's invocations in search of one agent's.
 */
export const AGENT_TICK = '(tick + 0)';

/** The present tick, in a query on invocation_clock. It never precedes a stored one. */
export const NOW = `greatest(tick, (extract(epoch FROM clock_timestamp()) * ${SECOND})::bigint)`;

export interface Counters {
  calls: number;
  successes: number;
  timeouts: number;
  reported: number;
  unauthenticated: number;
  latency_sum: number;
}

/** What one invocation adds to each counter. */
export const COUNTERS: Record<keyof Counters, string> = {
  calls: '1',
  successes: `(status = 'success')::int`,
  timeouts: `(status = 'timeout')::int`,
  reported: `(mode = 'sdk')::int`,
  unauthenticated: '(NOT authenticated)::int',
  latency_sum: 'latency_ms',
};

// The nearest power of 1.02, so within 1%. An hour's range of milliseconds takes 615 of them.
const ROUNDED_LATENCY = `CASE latency_ms WHEN 0 THEN 0
  ELSE round(1.02::float8 ^ round(ln(latency_ms::float8) / ln(1.02::float8)))::int END`;

/** Each row of `changed`, once for its agent and once for the hall. */
const SCOPED = `changed, LATERAL (VALUES (agent_id), ('${HALL}')) AS scopes (scope)`;

type Sign = '+' | '-';

function tally(
  table: string,
  keys: Record<string, string>,
  counters: Record<string, string>,
  sign: Sign,
  where = '',
) {
  const names = Object.keys(counters);
  return `INSERT INTO registry.${table} AS old (${Object.keys(keys)}, ${names})
    SELECT ${Object.values(keys)}, ${names.map((name) => `${sign}sum(${counters[name]})`)}
    FROM ${SCOPED} ${where} GROUP BY ${Object.values(keys)}
    ON CONFLICT (${Object.keys(keys)})
    DO UPDATE SET ${names.map((name) => `${name} = old.${name} + excluded.${name}`)}`;
}

/** Common table expressions that add the rows of `changed` to the last day's rollups, or take them out. */
export const tallyDay = (sign: Sign): string => `
  day AS (${tally('invocation_day', { scope: 'scope' }, COUNTERS, sign)}),
  latencies AS (${tally('invocation_latencies', { scope: 'scope', latency_ms: ROUNDED_LATENCY }, { calls: '1' }, sign, `WHERE status = 'success'`)})`;

export const tallyHours = tally(
  'invocation_hours',
  { scope: 'scope', hour: `tick / ${HOUR}` },
  COUNTERS,
  '+',
);
