import type { Queries, Transaction } from '#lib/runtime/database/database';

export interface Label {
  label: string;
  created_us: number;
  id: string;
}

/** Filters match a whole value, in any case. */
export const labelOf = (type: string, [filter, value]: [string, string]): string =>
  `${type} ${filter}=${value.toLowerCase()}`;

export async function countLabels(db: Queries, labels: string[]): Promise<number[]> {
  const rows = await db.query<{ label: string; count: number }>(
    'SELECT label, count FROM registry.label_counts WHERE label = ANY ($1::text[])',
    [labels],
  );
  const counts = new Map(rows.map(({ label, count }) => [label, count]));
  return labels.map((label) => counts.get(label) ?? 0);
}

/** Swaps one set of labels for another, and keeps the counts in step. */
export async function relabel(tx: Transaction, before: Label[], after: Label[]): Promise<void> {
  const [removed, added] = [without(before, after), without(after, before)];
  if (removed.length + added.length === 0) return;
  // Counts are locked in one order, so that two writers cannot deadlock.
  await tx.query(
    `WITH removed AS (
       DELETE FROM registry.labels WHERE ctid = ANY (ARRAY(
         SELECT (SELECT ctid FROM registry.labels WHERE (label, created_us, id) = (old.label, old.created_us, old.id))
         FROM json_populate_recordset(NULL::registry.labels, $1) old
       )) RETURNING label, -1 AS change
     ), added AS (
       INSERT INTO registry.labels SELECT * FROM json_populate_recordset(NULL::registry.labels, $2)
       RETURNING label, 1 AS change
     )
     INSERT INTO registry.label_counts AS counts
     SELECT label, sum(change) FROM (TABLE removed UNION ALL TABLE added) changes GROUP BY label ORDER BY label
     ON CONFLICT (label) DO UPDATE SET count = counts.count + excluded.count`,
    [JSON.stringify(removed), JSON.stringify(added)],
  );
}

function without(labels: Label[], others: Label[]): Label[] {
  const keyOf = ({ label, created_us, id }: Label) => `${id} ${created_us} ${label}`;
  const remaining = new Map(labels.map((label) => [keyOf(label), label]));
  for (const other of others) remaining.delete(keyOf(other));
  return [...remaining.values()];
}
