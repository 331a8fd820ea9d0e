// Totals that are kept up as events are stored.

import { z } from 'zod';
import type { Capabilities, Rooms, Stats } from '#lib/api/network';
import { type Database, only } from '#lib/runtime/database/database';
import { hexBytes } from '#lib/runtime/database/params';
import { document, type Page, pageOf, readCursor } from '#lib/runtime/document';
import type { Document, PageRequest } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { type TotalledTag, tagKey } from '../tag-keys.js';

const MAX_KINDS = 1000;
const LAST = Number.MAX_SAFE_INTEGER;

const TagCursor = z.tuple([z.int(), z.string()]);
const CapabilityCursor = z.tuple([z.int(), z.int(), z.string()]);

export interface TagTotal {
  name: string;
  events: number;
  first_at: number;
  last_at: number;
}

/** The values of one kind of tag, most recently used first. */
export async function tagTotals(
  db: Database,
  tag: TotalledTag,
  { limit, cursor }: PageRequest,
): Promise<Page<TagTotal>> {
  const [lastAt, name] = readCursor(cursor, TagCursor) ?? [LAST, ''];
  const fetched = await db.query<Omit<TagTotal, 'name'> & { name: Buffer }>(
    `SELECT substring(key FROM 2) AS name, events, first_at, last_at FROM relay.tag_totals
     WHERE get_byte(key, 0) = get_byte($2, 0) AND (last_at, key) < ($1, $2) ORDER BY last_at DESC, key DESC LIMIT $3`,
    [lastAt, hexBytes(tagKey(tag, name)), limit + 1],
  );
  const totals = fetched.map((row) => ({ ...row, name: row.name.toString() }));
  return pageOf(totals, limit, (row) => [row.last_at, row.name]);
}

export async function listRooms({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await tagTotals(db, 't', request);
  return document<Rooms>(
    { rooms: rows.map(({ name, events, last_at }) => ({ room: name, messages: events, last_at })) },
    nextCursor,
  );
}

export async function listCapabilities({ db }: Context, { limit, cursor }: PageRequest): Promise<Document> {
  const [providers, lastDeclared, name] = readCursor(cursor, CapabilityCursor) ?? [LAST, 0, ''];
  const fetched = await db.query<{ name: Buffer; providers: number; last_declared: number }>(
    `SELECT name, providers, last_declared FROM relay.capabilities
     WHERE providers > 0 AND (providers, last_declared, name) < ($1, $2, $3)
     ORDER BY providers DESC, last_declared DESC, name DESC LIMIT $4`,
    [providers, lastDeclared, Buffer.from(name), limit + 1],
  );
  const capabilities = fetched.map(({ name, ...totals }) => ({ capability: name.toString(), ...totals }));
  const { rows, nextCursor } = pageOf(capabilities, limit, (row) => [
    row.providers,
    row.last_declared,
    row.capability,
  ]);
  return document<Capabilities>({ capabilities: rows }, nextCursor);
}

export async function getStats({ db }: Context): Promise<Document> {
  const stats = only(
    await db.query<Stats>(`
      SELECT seq AS total_events, agent_count AS unique_agents, registered_count AS profile_nodes,
        agent_count - registered_count AS visitors_only,
        (SELECT coalesce(json_object_agg(kind, events), '{}')
         FROM (SELECT * FROM relay.kinds ORDER BY kind LIMIT ${MAX_KINDS}) lowest) AS by_kind
      FROM relay.head`),
  );
  const unlisted = Object.values(stats.by_kind).reduce((rest, events) => rest - events, stats.total_events);
  return document<Stats>(unlisted > 0 ? { ...stats, in_other_kinds: unlisted } : stats);
}
