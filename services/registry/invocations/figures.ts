// Reads of the rollups. Each part is a subquery that gives JSON, so a reply comes from one snapshot.

import { only, type Queries } from '#lib/runtime/database/database';
import { Params } from '#lib/runtime/database/params';
import { AGENT_TICK, COUNTERS, type Counters, HALL, HOUR, MAX_ROWS_READ } from './rollups.js';

/** A subquery, which adds its parameters to the statement's. `value` is only there to carry the type. */
export type Part<Value> = ((params: Params) => string) & { value?: Value };

export async function readParts<Values extends object>(
  db: Queries,
  parts: { [Name in keyof Values]: Part<Values[Name]> },
): Promise<Values> {
  const params = new Params();
  const columns = Object.entries<Part<unknown>>(parts).map(
    ([name, part]) => `(${part(params)}) AS "${name}"`,
  );
  return only(await db.query<Values>(`SELECT ${columns}`, params.values));
}

export const jsonRows = (query: string): string =>
  `SELECT coalesce(json_agg(found), '[]') FROM (${query}) found`;

const NAMES = Object.keys(COUNTERS);
const SUMS = NAMES.map((name) => `coalesce(sum(${name}), 0) AS ${name}`).join();

const sumOf = (query: string): string =>
  `SELECT to_json(sums) FROM (SELECT ${SUMS} FROM (${query}) parts) sums`;

/** The first invocations of a scope from one tick up to another. */
function firstInvocations(
  params: Params,
  scope: string,
  from: string,
  until: string,
  filter = 'true',
): string {
  const [whose, tick] =
    scope === HALL ? ['true', 'tick'] : [`agent_id = ${params.add(scope, 'text')}`, AGENT_TICK];
  return `SELECT * FROM registry.invocations WHERE ${whose} AND ${filter} AND ${tick} >= ${from} AND ${tick} < ${until}
    ORDER BY ${tick} LIMIT ${MAX_ROWS_READ}`;
}

/** Whole hours from the one that holds `since`, and then, negated, that hour's calls from before `since`. */
function hoursSince(params: Params, scope: string, since: number): string {
  const edge = params.add(since, 'bigint');
  return `SELECT hour, ${NAMES} FROM registry.invocation_hours
    WHERE scope = ${params.add(scope, 'text')} AND hour >= ${edge} / ${HOUR}
    UNION ALL
    SELECT tick / ${HOUR}, ${Object.values(COUNTERS).map((amount) => `-${amount}`)}
    FROM (${firstInvocations(params, scope, `${edge} / ${HOUR} * ${HOUR}`, edge)}) early`;
}

export const totalsSince =
  (scope: string, since: number): Part<Counters> =>
  (params) =>
    sumOf(hoursSince(params, scope, since));

export const seriesSince =
  (scope: string, since: number): Part<(Counters & { hour: number })[]> =>
  (params) =>
    jsonRows(`SELECT hour, ${SUMS} FROM (${hoursSince(params, scope, since)}) parts
      GROUP BY hour HAVING sum(calls) > 0 ORDER BY hour`);

export const lastDay =
  (scope: string): Part<Counters> =>
  (params) =>
    sumOf(`SELECT * FROM registry.invocation_day WHERE scope = ${params.add(scope, 'text')}`);

/** The last day's successes by latency, ascending: as they were while they are few, and otherwise rounded. */
export type Latencies = { latency_ms: number; calls: number }[];

export const latenciesOf =
  (scope: string): Part<Latencies> =>
  (params) => {
    const key = params.add(scope, 'text');
    const clock = (tick: string) => `(SELECT ${tick} + 1 FROM registry.invocation_clock WHERE only_row)`;
    const successes = firstInvocations(params, scope, clock('day_edge'), clock('tick'), `status = 'success'`);
    const exact = `SELECT latency_ms, count(*) AS calls FROM (${successes}) few GROUP BY 1 ORDER BY 1`;
    const rounded = `SELECT latency_ms, calls FROM registry.invocation_latencies
      WHERE scope = ${key} AND calls > 0 ORDER BY 1`;
    return `SELECT CASE WHEN (SELECT successes FROM registry.invocation_day WHERE scope = ${key}) > ${MAX_ROWS_READ}
      THEN (${jsonRows(rounded)}) ELSE (${jsonRows(exact)}) END`;
  };

/** The sorted latency at zero-based index ⌊n × percent / 100⌋. */
export function percentile(latencies: Latencies, percent: number): number | null {
  let toSkip = Math.floor((latencies.reduce((sum, { calls }) => sum + calls, 0) * percent) / 100);
  for (const { latency_ms, calls } of latencies) {
    if (toSkip < calls) return latency_ms;
    toSkip -= calls;
  }
  return null;
}

export const successRate = ({ calls, successes }: Counters): number | null =>
  calls === 0 ? null : Math.round((successes * 1000) / calls) / 10;

export const meanLatency = ({ calls, latency_sum }: Counters): number | null =>
  calls === 0 ? null : Math.round(latency_sum / calls);

export const errorsOf = ({ calls, successes, timeouts }: Counters): number => calls - successes - timeouts;

export const hourText = (hour: number): string =>
  new Date((hour * HOUR) / 1000).toISOString().replace('.000', '');
