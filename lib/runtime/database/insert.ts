import type { Queries } from './database.js';

/** Inserts objects whose keys are the table's columns, in one statement. A missing key is null. */
export async function insertRows(db: Queries, table: string, rows: object[], onConflict = ''): Promise<void> {
  if (rows.length === 0) return;
  await db.query(
    `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1) ${onConflict}`,
    [JSON.stringify(rows)],
  );
}
