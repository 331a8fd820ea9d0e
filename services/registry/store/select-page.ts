import type { Queries } from '#lib/runtime/database/database';
import { Params } from '#lib/runtime/database/params';
import { countLabels, labelOf } from './labels.js';

export interface Selection {
  /** One or more. A filter that is undefined does not apply. */
  filters: Record<string, string | undefined>;
  /** For a table that has a `name` column. */
  nameContains?: string | undefined;
  offset: number;
  limit: number;
}

export interface Version {
  id: string;
  revision: number;
  bytes: number;
}

export const VERSION = 'id, revision, octet_length(json) AS bytes';

/** Walks the rarest label's index, newest first, and checks the others. With one filter nothing is counted. */
export async function selectPage(
  db: Queries,
  { type, table }: { type: string; table: string },
  { filters, nameContains, offset, limit }: Selection,
): Promise<{ versions: Version[]; total: number }> {
  const labels = Object.entries(filters).flatMap(([name, value]) =>
    value === undefined ? [] : labelOf(type, [name, value]),
  );
  const counts = await countLabels(db, labels);
  const fewest = Math.min(...counts);
  if (fewest === 0) return { versions: [], total: 0 };

  const params = new Params();
  const [rarest] = labels.splice(counts.indexOf(fewest), 1);
  const checks = labels.map(
    (label) => `AND (SELECT true FROM registry.labels
      WHERE (label, created_us, id) = (${params.add(label, 'text')}, found.created_us, found.id))`,
  );
  if (nameContains !== undefined) {
    const part = params.add(nameContains, 'text');
    checks.push(`AND (SELECT strpos(lower(name), lower(${part})) > 0 FROM ${table} WHERE id = found.id)`);
  }
  const matches = `FROM registry.labels found WHERE label = ${params.add(rarest, 'text')} ${checks.join(' ')}`;
  const [[counted], versions] = await Promise.all([
    checks.length > 0 ? db.query<{ count: number }>(`SELECT count(*) ${matches}`, [...params.values]) : [],
    db.query<Version>(
      `SELECT record.* FROM (
         SELECT id, created_us ${matches} ORDER BY created_us DESC, id DESC
         OFFSET ${params.add(offset, 'bigint')} LIMIT ${params.add(limit, 'int')}
       ) page, LATERAL (SELECT ${VERSION} FROM ${table} WHERE id = page.id LIMIT 1) record
       ORDER BY created_us DESC, page.id DESC`,
      params.values,
    ),
  ]);
  return { versions, total: counted?.count ?? fewest };
}
