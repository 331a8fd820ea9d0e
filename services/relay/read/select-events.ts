// Turns a filter into one query. The most selective part of the filter chooses the index that is
// walked, in the order of the result; the other parts are checked on each row that it yields.

import { z } from 'zod';
import type { SignedEvent } from '#lib/protocol/event';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Database } from '#lib/runtime/database/database';
import { binaryArray, hexBytes, Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { type Page, readCursor } from '#lib/runtime/document';
import { IS_VISIBLE } from '../visibility.js';

export interface EventFilter {
  /** Absent means any; an empty list matches nothing. */
  ids?: string[] | undefined;
  authors?: string[] | undefined;
  kinds?: number[] | undefined;
  /** Sets of tag keys, the most selective first. An event must have one key of each set. */
  tags?: string[][];
  since?: number | undefined;
  until?: number | undefined;
  /** Further SQL conditions on the event `e`. */
  conditions?: string[];
}

export interface Paging {
  limit: number;
  cursor?: string | undefined;
}

export interface EventRow {
  seq: number;
  created_at: number;
  json: string;
}

const TimeCursor = z.tuple([z.int(), z.int()]);
const SeqCursor = z.tuple([z.int()]);

const NEWEST_FIRST = 'created_at DESC, seq DESC';
const FEW_WALKS = 4;

/** Matching events by `created_at`, newest first, with later arrival breaking ties. */
export async function newestEvents(
  db: Database,
  filter: EventFilter,
  { limit, cursor }: Paging,
): Promise<Page<EventRow>> {
  const params = new Params();
  const { lists, walks, from, walked, where, rest } = chooseIndex(filter, params);
  const [time, seq] = readCursor(cursor, TimeCursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  const before = filter.until !== undefined && filter.until < time ? [filter.until + 1, 0] : [time, seq];
  const count = params.add(limit + 1, 'int');

  const since = params.add(filter.since ?? 0, 'bigint');
  const conditions = [
    `(${walked}.created_at, ${walked}.seq) < (${before.map((part) => params.add(part, 'bigint'))})`,
    ...where,
    ...conditionsOf(rest, params),
  ].join(' AND ');

  const walk = (oldest: string, rows: string) => `
    SELECT ${walked}.seq, ${walked}.created_at, e.json FROM ${from}
    WHERE ${walked}.created_at >= ${oldest} AND ${conditions} ORDER BY ${NEWEST_FIRST} LIMIT ${rows}`;
  const merge = (oldest: string, rowsEach: string) => `
    SELECT DISTINCT ON (created_at, seq) found.* FROM ${lists.join(', ')}, LATERAL (${walk(oldest, rowsEach)}) found
    ORDER BY ${NEWEST_FIRST} LIMIT ${count}`;

  // Many walks of a page each would read many pages. If the first few rows of each fill a page, then
  // nothing older than that page can be on the real one, so every walk may stop there.
  function floor(): string {
    const few = params.add(Math.ceil((2 * (limit + 1)) / walks), 'int');
    return `coalesce((SELECT min(created_at) FROM (${merge(since, few)}) few HAVING count(*) = ${count}), ${since})`;
  }
  const rows = lists.length === 0 ? walk(since, count) : merge(walks > FEW_WALKS ? floor() : since, count);

  return pageByTime(db, rows, params, limit);
}

/** The same, parsed, and without those that are revoked or hidden. */
export async function visibleEvents(
  db: Database,
  filter: EventFilter,
  paging: Paging,
): Promise<Page<SignedEvent>> {
  const { rows, nextCursor } = await newestEvents(db, { ...filter, conditions: [IS_VISIBLE] }, paging);
  return { rows: rows.map(({ json }) => JSON.parse(json)), nextCursor };
}

/** The visible ones among each author's latest events of a kind that relay.latest keeps, newest first. */
export async function latestEvents(
  db: Database,
  kind: number,
  author: string | undefined,
  paging: Paging,
): Promise<Page<SignedEvent>> {
  const params = new Params();
  const before = readCursor(paging.cursor, TimeCursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  const latest = `
    SELECT l.seq, l.created_at, e.json
    FROM relay.latest l, LATERAL (SELECT json FROM relay.events e WHERE seq = l.seq AND ${IS_VISIBLE} OFFSET 0) e
    WHERE l.kind = ${params.add(kind, 'bigint')} AND ${author ? `l.author = ${params.add(hexBytes(author), 'bytea')}` : 'true'}
      AND (l.created_at, l.seq) < (${before.map((part) => params.add(part, 'bigint'))})
    ORDER BY ${NEWEST_FIRST} LIMIT ${params.add(paging.limit + 1, 'int')}`;
  const { rows, nextCursor } = await pageByTime(db, latest, params, paging.limit);
  return { rows: rows.map(({ json }) => JSON.parse(json)), nextCursor };
}

async function pageByTime(
  db: Database,
  rows: string,
  params: Params,
  limit: number,
): Promise<Page<EventRow>> {
  const fetched = await db.query<Measured<EventRow>>(
    withinBytes(rows, 'seq, created_at', NEWEST_FIRST, MAX_MESSAGE_BYTES),
    params.values,
  );
  return jsonPage<EventRow>(fetched, limit, (row) => [row.created_at, row.seq]);
}

/** Matching events after `afterSeq`, in log order. `columns` names more SQL over `e` to read. */
export async function eventsInOrder<Row extends EventRow>(
  db: Database,
  filter: EventFilter,
  { afterSeq, limit, cursor }: Paging & { afterSeq: number },
  columns: Record<string, string>,
): Promise<Page<Row>> {
  const params = new Params();
  const [after] = readCursor(cursor, SeqCursor) ?? [afterSeq];
  const where = conditionsOf(filter, params);
  if (filter.since !== undefined) where.push(`e.created_at >= ${params.add(filter.since, 'bigint')}`);
  if (filter.until !== undefined) where.push(`e.created_at <= ${params.add(filter.until, 'bigint')}`);
  const rows = `
    SELECT seq, created_at, json, ${Object.entries(columns).map(([name, sql]) => `${sql} AS ${name}`)}
    FROM relay.events e WHERE seq > ${params.add(after, 'bigint')} AND ${where.join(' AND ')}
    ORDER BY seq LIMIT ${params.add(limit + 1, 'int')}`;
  const sql = withinBytes(rows, `seq, created_at, ${Object.keys(columns)}`, 'seq', MAX_MESSAGE_BYTES);
  return jsonPage<Row>(await db.query<Measured<Row>>(sql, params.values), limit, (row) => [row.seq]);
}

function chooseIndex(filter: EventFilter, params: Params) {
  const { authors, kinds, tags: [keys, ...otherTags] = [] } = filter;
  if (filter.ids) {
    const named = `SELECT * FROM relay.events WHERE id = ANY (${params.add(binaryArray('bytea', filter.ids), 'bytea[]')})`;
    return { lists: [], walks: 1, from: `(${named} OFFSET 0) e`, walked: 'e', where: [], rest: filter };
  }
  if (keys && !authors) {
    return {
      lists: [`unnest(${params.add(binaryArray('bytea', [...new Set(keys)]), 'bytea[]')}) AS one_key`],
      walks: keys.length,
      from: 'relay.tags t, LATERAL (SELECT * FROM relay.events WHERE seq = t.seq OFFSET 0) e',
      walked: 't',
      where: ['t.key = one_key'],
      rest: { ...filter, tags: otherTags },
    };
  }
  // One walk for each author and kind, which the outer query merges.
  const lists: string[] = [];
  const where: string[] = [];
  if (authors) {
    lists.push(`unnest(${params.add(binaryArray('bytea', [...new Set(authors)]), 'bytea[]')}) AS one_author`);
    where.push('e.author = one_author');
  }
  if (kinds) {
    lists.push(`unnest(${params.add([...new Set(kinds)], 'bigint[]')}) AS one_kind`);
    where.push('e.kind = one_kind');
  }
  return {
    lists,
    walks: (authors?.length ?? 1) * (kinds?.length ?? 1),
    from: 'relay.events e',
    walked: 'e',
    where,
    rest: { ...filter, authors: undefined, kinds: undefined },
  };
}

function conditionsOf({ authors, kinds, tags = [], conditions = [] }: EventFilter, params: Params): string[] {
  const bytes = (values: string[]) => params.add(binaryArray('bytea', values), 'bytea[]');
  const hasTag = (keys: string[]) => `(
    SELECT true FROM relay.tags has WHERE has.key = ANY (${bytes(keys)}) AND has.created_at = e.created_at AND has.seq = e.seq
    LIMIT 1
  )`;
  return [
    'true',
    ...(authors ? [`e.author = ANY (${bytes(authors)})`] : []),
    ...(kinds ? [`e.kind = ANY (${params.add(kinds, 'bigint[]')})`] : []),
    ...tags.map(hasTag),
    ...conditions,
  ];
}
