import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type AuditEvent, type REGISTRY_ACTIONS, storedTime } from '#lib/api/registry-feed';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Transaction } from '#lib/runtime/database/database';
import { binaryArray, Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { jsonArray, jsonObject, readCursor } from '#lib/runtime/document';
import type { NewEntry } from '#lib/runtime/feed/table-feed';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { AuditRecord, ListAuditRequest } from '#proto/registry/v1/registry';
import type { Context } from './context.js';

type Fields = AuditEvent['before'];

const SeqCursor = z.tuple([z.int()]);

/** Where a newest-first list goes on from. */
export const seqBefore = (cursor: string | undefined): number =>
  readCursor(cursor, SeqCursor)?.[0] ?? Number.MAX_SAFE_INTEGER;

export const now = (): string => storedTime(Date.now());

export function eventOf(
  { principal, address }: Call,
  action: (typeof REGISTRY_ACTIONS)[number],
  target_id: string,
  before: Fields,
  after: Fields,
): AuditEvent {
  return {
    id: randomUUID(),
    actor_token_id: principal?.tokenId ?? null,
    actor_name: principal?.email ?? principal?.tokenName ?? null,
    action,
    target_type: action === 'user.logout' ? 'token' : action.slice(0, action.indexOf('.')),
    target_id,
    ip: address || null,
    created_at: now(),
    before,
    after,
  };
}

/** Writes audit rows and feed entries. Call it last in the transaction that makes the change. */
export async function audit(
  { feed }: Context,
  tx: Transaction,
  events: AuditEvent[],
  entries: NewEntry[] = [],
): Promise<void> {
  await Promise.all([
    insertEvents(tx, events),
    feed.append(tx, [...entries, ...events.map((data) => ({ type: 'event', data }))]),
  ]);
}

function insertEvents(tx: Transaction, events: AuditEvent[]): Promise<{ id: string }[]> {
  const column = (pick: (event: AuditEvent) => string) => binaryArray('text', events.map(pick));
  const names = ['id', 'action', 'target_type', 'target_id', 'created_at'] as const;
  return tx.query(
    `INSERT INTO registry.audit (${names}, json)
     SELECT * FROM unnest($1::text[]::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
     ON CONFLICT (id) DO NOTHING RETURNING id`,
    [...names.map((name) => column((event) => event[name])), column((event) => JSON.stringify(event))],
  );
}

/** Takes in rows for changes that another service made, each at most once. */
export async function recordAudit({ db, feed }: Context, records: AuditRecord[]): Promise<void> {
  const events = records.map(
    (record): AuditEvent => ({
      id: record.id.toLowerCase(),
      actor_token_id: record.actorTokenId ?? null,
      actor_name: record.actorName ?? null,
      action: record.action,
      target_type: record.targetType,
      target_id: record.targetId,
      ip: record.ip || null,
      created_at: storedTime(record.createdAtMs),
      before: JSON.parse(record.before ?? 'null'),
      after: JSON.parse(record.after ?? 'null'),
    }),
  );
  await db.transaction(async (tx) => {
    const added = new Set((await insertEvents(tx, events)).map(({ id }) => id));
    const entries = events.filter(({ id }) => added.delete(id)).map((data) => ({ type: 'event', data }));
    await feed.append(tx, entries);
  });
}

export async function listAudit({ db }: Context, request: ListAuditRequest, call: Call): Promise<Document> {
  authorise(call, 'admin');
  const { action, targetType, targetId, limit, cursor } = request;
  const params = new Params();
  const filters = Object.entries({ action, target_type: targetType, target_id: targetId }).flatMap(
    ([column, value]) => (value === undefined ? [] : `AND ${column} = ${params.add(value, 'text')}`),
  );
  const events = `SELECT seq, json FROM registry.audit WHERE seq < ${params.add(seqBefore(cursor), 'bigint')}
    ${filters.join(' ')} ORDER BY seq DESC LIMIT ${params.add(limit + 1, 'int')}`;
  type Row = { seq: number; json: string };
  const { rows, nextCursor } = jsonPage<Row>(
    await db.query<Measured<Row>>(withinBytes(events, 'seq', 'seq DESC', MAX_MESSAGE_BYTES), params.values),
    limit,
    ({ seq }) => [seq],
  );
  return {
    json: jsonObject({ total: `${rows.length}`, entries: jsonArray(rows.map(({ json }) => json)) }),
    nextCursor,
  };
}
