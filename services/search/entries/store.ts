import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Bus } from '#lib/runtime/bus';
import { only, type Queries, type Transaction } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import { fitting, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { announce } from '#lib/runtime/feed/news';
import type { FeedPage } from '#proto/common/v1/common';
import type { Entry } from './entry.js';
import { entryFor, type Source } from './link.js';

/** Stores what has changed, and the entries that follow from it. */
export async function saveSources(tx: Transaction, bus: Bus, changed: Source[]): Promise<void> {
  if (changed.length === 0) return;
  const head = only(await tx.query<{ version: number }>('SELECT version FROM search.head FOR UPDATE'));
  const sources = new Map(changed.map((source) => [source.key, source]));
  const rows = [...sources.values()].map((source) => ({
    key: source.key,
    partner: source.partner,
    is_unsociable: source.isUnsociable ?? false,
    json: JSON.stringify(source),
  }));

  // A change can make a link or break one, so the partners of before and after are affected too.
  const replaced = await tx.query<{ partner: string | null }>(
    'DELETE FROM search.sources WHERE key = ANY ($1::text[]) RETURNING partner',
    [[...sources.keys()]],
  );
  await insertRows(tx, 'search.sources', rows);
  await loadPartners(tx, sources, [...replaced, ...rows]);
  const affected = [...sources.values()];
  await loadPartners(tx, sources, affected);

  const entries = affected.map((source, index) => ({
    key: source.key,
    version: head.version + index + 1,
    json: JSON.stringify(entryFor(source, sources.get(source.partner ?? ''))),
  }));
  const version = head.version + entries.length;
  await Promise.all([
    insertRows(
      tx,
      'search.entries',
      entries,
      `ON CONFLICT (key) DO UPDATE SET version = excluded.version, json = excluded.json
       WHERE entries.json <> excluded.json`,
    ),
    tx.query('DELETE FROM search.embeddings WHERE key = ANY ($1::text[])', [
      entries.filter(({ json }) => json === 'null').map(({ key }) => key),
    ]),
    tx.query('UPDATE search.head SET version = $1', [version]),
  ]);
  tx.afterCommit(() => announce(bus, 'search', { seq: version, time: 0 }));
}

async function loadPartners(
  tx: Transaction,
  sources: Map<string, Source>,
  naming: { partner?: string | null | undefined }[],
): Promise<void> {
  const keys = naming.flatMap(({ partner }) => (partner && !sources.has(partner) ? partner : []));
  if (keys.length === 0) return;
  const rows = await tx.query<{ key: string; json: string }>(
    'SELECT key, json FROM search.sources WHERE key = ANY ($1::text[])',
    [keys],
  );
  for (const { key, json } of rows) sources.set(key, JSON.parse(json));
}

/** Deletes every entry in a way that running replicas notice. Embeddings are kept, since they cost time or money. */
export const FORGET_SOURCES = `
  SELECT FROM search.head FOR UPDATE;
  TRUNCATE search.sources;
  UPDATE search.entries SET json = 'null', version = version + (SELECT version FROM search.head);
  UPDATE search.head SET version = version * 2;`;

interface ChangeRow {
  key: string;
  version: number;
  head: number;
  json: string;
}

const CHANGES = withinBytes(
  'SELECT * FROM search.entries WHERE version > $1 ORDER BY version LIMIT $2',
  'key, version, (SELECT max(version) FROM search.entries) AS head',
  'version',
  MAX_MESSAGE_BYTES,
);

/**
 * The entries that changed after a version, as a feed whose types are keys. An entry moves to the
 * end when it changes, so rows and head have to come from one snapshot.
 */
export async function readChanges(db: Queries, after: number, limit: number): Promise<FeedPage> {
  const rows = fitting<ChangeRow>(await db.query<Measured<ChangeRow>>(CHANGES, [after, limit]));
  const { version = after, head = after } = rows.at(-1) ?? {};
  return {
    entries: rows.map(({ key, version, json }) => ({
      seq: version,
      time: 0,
      type: key,
      json,
      visibilityChanges: [],
    })),
    through: version,
    headSeq: head,
    headTime: 0,
  };
}

export interface Change {
  key: string;
  version: number;
  entry: Entry | null;
}

export const changesIn = ({ entries }: FeedPage): Change[] =>
  entries.map(({ type, seq, json }) => ({ key: type, version: seq, entry: JSON.parse(json) }));

/** Those of these network keys that have asked not to be offered as neighbours. */
export async function findUnsociable(db: Queries, keys: string[]): Promise<Set<string>> {
  const rows = await db.query<{ key: string }>(
    'SELECT key FROM search.sources WHERE key = ANY ($1::text[]) AND is_unsociable',
    [keys],
  );
  return new Set(rows.map(({ key }) => key));
}
