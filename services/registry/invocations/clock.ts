import { type Database, only } from '#lib/runtime/database/database';
import { shared } from '#lib/runtime/merge';
import { DAY, MAX_ROWS_READ, NOW, SECOND, tallyDay } from './rollups.js';

export interface Moment {
  /** The tick at which the present second ends. Every window ends here. */
  end: number;
  /** The same for two moments only if every figure is. */
  version: string;
  /** True while the last day's rollups still hold calls that are older than that. */
  isBehind: boolean;
}

interface ClockRow {
  tick: number;
  day_edge: number;
  oldest: number | null;
  end: number;
}

const READ = `
  SELECT tick, day_edge, (${NOW} / ${SECOND} + 1) * ${SECOND} AS end,
    (SELECT min(tick) FROM registry.invocations WHERE tick > day_edge) AS oldest
  FROM registry.invocation_clock WHERE only_row`;

const LOCK = 'SELECT FROM registry.invocation_clock WHERE only_row FOR UPDATE';

const SLIDE = `
  WITH changed AS (
    SELECT * FROM registry.invocations
    WHERE tick > (SELECT day_edge FROM registry.invocation_clock WHERE only_row) AND tick < $1
    ORDER BY tick LIMIT ${MAX_ROWS_READ}),
  ${tallyDay('-')}
  UPDATE registry.invocation_clock SET day_edge = greatest(day_edge, (SELECT max(tick) FROM changed)) WHERE only_row`;

/** The head check of every figure. It first takes out of the last day's rollups what has grown too old. */
export const clockOf = (db: Database): (() => Promise<Moment>) =>
  shared(async () => {
    let row = only(await db.query<ClockRow>(READ));
    const { end } = row;
    const isBehind = () => row.oldest !== null && row.oldest < end - DAY;
    if (isBehind()) {
      const results = await db.commit<ClockRow>([
        { sql: LOCK },
        { sql: SLIDE, params: [end - DAY] },
        { sql: READ },
      ]);
      row = only(results.at(-1) ?? []);
    }
    return { end, version: `${end} ${row.tick} ${row.day_edge}`, isBehind: isBehind() };
  });
