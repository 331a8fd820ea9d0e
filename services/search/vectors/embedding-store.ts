import { createHash } from 'node:crypto';
import type { Queries } from '#lib/runtime/database/database';
import { binaryArray } from '#lib/runtime/database/params';
import type { Model, Space } from '../embedders/model.js';
import { labelsOf, meaningOf } from '../entries/entry.js';
import type { Change } from '../entries/store.js';
import type { Vector } from './vector.js';
import type { Point } from './vector-index.js';

const SAVE = `
  INSERT INTO search.embeddings
  SELECT key, $1, text_digest, vector FROM unnest($2::text[], $3::text[], $4::bytea[]) AS given (key, text_digest, vector)
  ORDER BY key
  ON CONFLICT (key, space) DO UPDATE SET text_digest = excluded.text_digest, vector = excluded.vector`;

/** The points for these changes. Each text is embedded once, and from then on read from Postgres. */
export async function pointsFor(
  { db, model, space, stopping }: { db: Queries; model: Model; space: Space; stopping: AbortSignal },
  changes: Change[],
): Promise<Point[]> {
  const wanted = changes.flatMap(({ key, entry }) => {
    const text = entry && meaningOf(entry);
    return text === null ? [] : { key, text, digest: createHash('sha256').update(text).digest('base64') };
  });
  const digests = new Map(wanted.map(({ key, digest }) => [key, digest]));
  const stored = await db.query<{ key: string; text_digest: string; vector: Buffer }>(
    'SELECT key, text_digest, vector FROM search.embeddings WHERE key = ANY ($1::text[]) AND space = $2',
    [[...digests.keys()], space.name],
  );
  const vectors = new Map<string, Vector>();
  for (const { key, text_digest, vector } of stored)
    if (digests.get(key) === text_digest) vectors.set(key, new Int8Array(vector));

  const missing = wanted.filter(({ key }) => !vectors.has(key));
  while (missing.length > 0) {
    stopping.throwIfAborted();
    const batch = missing.splice(0, model.embedder.batchSize);
    const made = await model.embed(
      batch.map(({ text }) => text),
      'document',
      space,
    );
    const hex = made.map((vector) => Buffer.from(vector.buffer).toString('hex'));
    await db.query(SAVE, [
      space.name,
      batch.map(({ key }) => key),
      batch.map(({ digest }) => digest),
      binaryArray('bytea', hex),
    ]);
    for (const [index, { key }] of batch.entries()) vectors.set(key, made[index] as Vector);
  }
  return changes.map(({ key, entry }) => ({
    key,
    vector: vectors.get(key),
    labels: entry ? labelsOf(entry) : [],
  }));
}

/** Reads the whole table, which is fine once for each start. */
export async function dropOtherSpaces(db: Queries, { name }: Space): Promise<void> {
  await db.query(`DELETE FROM search.embeddings WHERE key > '' AND space <> $1`, [name]);
}
