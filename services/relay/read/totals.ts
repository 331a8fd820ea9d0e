// Totals that are kept up as events are stored.

import { z } from 'zod';
import type { Capabilities, Rooms, Stats } from '#lib/api/network';
import { only } from '#lib/runtime/database/database';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import type { Document, PageRequest } from '#proto/common/v1/common';
import type { Context } from '../context.js';

const MAX_KINDS = 1000;
const LAST = Number.MAX_SAFE_INTEGER;

const RoomCursor = z.tuple([z.int(), z.string()]);
const CapabilityCursor = z.tuple([z.int(), z.int(), z.string()]);

export async function listRooms({ db }: Context, { limit, cursor }: PageRequest): Promise<Document> {
  const [lastAt, name] = readCursor(cursor, RoomCursor) ?? [LAST, ''];
  const fetched = await db.query<{ name: Buffer; messages: number; last_at: number }>(
    `SELECT name, messages, last_at FROM relay.rooms WHERE (last_at, name) < ($1, $2)
     ORDER BY last_at DESC, name DESC LIMIT $3`,
    [lastAt, Buffer.from(name), limit + 1],
  );
  const rooms = fetched.map(({ name, ...totals }) => ({ room: name.toString(), ...totals }));
  const { rows, nextCursor } = pageOf(rooms, limit, (row) => [row.last_at, row.room]);
  return document<Rooms>({ rooms: rows }, nextCursor);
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
