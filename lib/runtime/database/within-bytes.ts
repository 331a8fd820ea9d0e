import { type Page, type Position, pageOf } from '../document.js';

const ROW_OVERHEAD_BYTES = 100;

/**
 * SQL that reads `columns` and `json` from the query `rows`, but gives a null `json` from the row at
 * which the page would pass `maxBytes`. The first row always fits. What does not fit is never fetched.
 */
export function withinBytes(rows: string, columns: string, order: string, maxBytes: string | number): string {
  return `SELECT ${columns},
      CASE WHEN row_number() OVER page = 1 OR sum(octet_length(json) + ${ROW_OVERHEAD_BYTES}) OVER page <= ${maxBytes}
        THEN json END AS json
    FROM (${rows}) listed
    WINDOW page AS (ORDER BY ${order} ROWS UNBOUNDED PRECEDING)
    ORDER BY ${order}`;
}

/** A row of such a query. */
export type Measured<Row> = Omit<Row, 'json'> & { json: string | null };

export function fitting<Row extends { json: string }>(rows: Measured<Row>[]): Row[] {
  return rows.filter(({ json }) => json !== null) as Row[];
}

/** One page from such a query, which asked for `limit + 1` rows. */
export function jsonPage<Row extends { json: string }>(
  rows: Measured<Row>[],
  limit: number,
  positionOf: (row: Row) => Position,
): Page<Row> {
  return pageOf(rows as Row[], Math.min(limit, fitting(rows).length), positionOf);
}
