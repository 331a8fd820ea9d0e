import type { AuditEvent } from '#lib/api/registry-feed';
import type { Transaction } from '#lib/runtime/database/database';
import { binaryArray } from '#lib/runtime/database/params';
import { audit } from '../audit.js';
import type { Context } from '../context.js';
import type { Entry, Kind } from './collection.js';
import { type Label, labelOf, relabel } from './labels.js';

export interface Change<Stored> {
  /** The locked record. A new one has none. */
  before?: Stored | undefined;
  after: Stored;
  event?: AuditEvent | undefined;
  /** The trace that caused it, when that is not the active one. */
  traceparent?: string | undefined;
}

/**
 * The one way that records are written: with their labels, audit rows and feed entries, in the caller's
 * transaction, and last in it. A new record whose id is taken fails with a unique violation.
 */
export async function save<Stored extends Entry>(
  context: Context,
  tx: Transaction,
  kind: Kind<Stored>,
  changes: Change<Stored>[],
): Promise<void> {
  if (changes.length === 0) return;
  const labelsOf = (record: Stored | undefined): Label[] =>
    record
      ? kind.filtersOf(record).map((filter) => ({
          label: labelOf(kind.type, filter),
          created_us: record.created_us,
          id: record.id,
        }))
      : [];

  await Promise.all([
    write(
      tx,
      kind,
      changes.filter(({ before }) => !before),
      false,
    ),
    write(
      tx,
      kind,
      changes.filter(({ before }) => before),
      true,
    ),
    kind.alsoWrite?.(
      tx,
      changes.map(({ after }) => after),
    ),
    relabel(
      tx,
      changes.flatMap(({ before }) => labelsOf(before)),
      changes.flatMap(({ after }) => labelsOf(after)),
    ),
    audit(
      context,
      tx,
      changes.flatMap(({ event }) => event ?? []),
      changes.map(({ after, traceparent }) => ({
        type: kind.type,
        data: kind.snapshotOf(after),
        traceparent,
      })),
    ),
  ]);
}

async function write<Stored extends Entry>(
  tx: Transaction,
  kind: Kind<Stored>,
  changes: Change<Stored>[],
  exists: boolean,
): Promise<void> {
  if (changes.length === 0) return;
  const records = changes.map(({ before, after }) => ({ ...after, revision: (before?.revision ?? 0) + 1 }));
  const columns = Object.entries<(record: Stored) => string>({
    id: ({ id }) => id,
    revision: ({ revision }) => `${revision}`,
    json: (record) => JSON.stringify(record),
    ...kind.columns,
  });
  const names = columns.map(([name]) => name);
  const arrays = names.map((name, index) => `$${index + 1}::text[]${name === 'revision' ? '::int[]' : ''}`);
  const overwrite = `ON CONFLICT (id) DO UPDATE SET ${names.slice(1).map((name) => `${name} = excluded.${name}`)}`;
  await tx.query(
    `INSERT INTO ${kind.table} (${names}) SELECT * FROM unnest(${arrays}) ${exists ? overwrite : ''}`,
    columns.map(([, pick]) => binaryArray('text', records.map(pick))),
  );
}
