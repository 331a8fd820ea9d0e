import { isId } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { jsonArray, jsonArrayBytes, jsonObject } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Document, Ids, Ref } from '#proto/common/v1/common';
import type { EventList, GetHistoryRequest, ListEventsRequest } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { tagKey } from '../tag-keys.js';
import { IS_HIDDEN, IS_REVOKED, IS_VISIBLE } from '../visibility.js';
import { branchFilter } from './branches.js';
import { type EventRow, eventsInOrder, newestEvents } from './select-events.js';

interface LogRow extends EventRow {
  received_at: number;
  revoked: boolean;
  hidden: boolean;
}

export async function listEvents({ db }: Context, request: ListEventsRequest): Promise<EventList> {
  const { kinds, authors, topic, mention, asOf, afterSeq } = request;
  const branch = await branchFilter(db, request.branch);
  const ends = [asOf ?? request.until, branch.until].filter((end) => end !== undefined);
  const filter = {
    kinds: kinds.length > 0 ? kinds : undefined,
    authors: authors.length > 0 ? authors.filter(isId) : undefined,
    tags: [
      mention === undefined ? [] : [tagKey('p', mention)],
      topic === undefined ? [] : [tagKey('t', topic)],
      branch.tagKeys,
    ].filter((keys) => keys.length > 0),
    since: request.since,
    until: ends.length > 0 ? Math.min(...ends) : undefined,
    conditions: branch.mainOnly ? ['NOT e.off_main'] : [],
  };

  // Log order is for mirrors and audits, which need every entry.
  if (afterSeq !== undefined) {
    const columns = { received_at: 'received_at', revoked: IS_REVOKED, hidden: IS_HIDDEN };
    const { rows, nextCursor } = await eventsInOrder<LogRow>(db, filter, { ...request, afterSeq }, columns);
    return { json: jsonArrayBytes(rows.map(withPlaceInLog)), nextCursor };
  }

  if (kinds.length === 0 && topic === undefined) filter.conditions.push('NOT e.in_lobby');
  if (asOf === undefined) filter.conditions.push(IS_VISIBLE);
  const { rows, nextCursor } = await newestEvents(db, filter, request);
  return { json: jsonArrayBytes(rows.map(({ json }) => json)), nextCursor };
}

function withPlaceInLog({ json, seq, received_at, revoked, hidden }: LogRow): string {
  const marks = `${revoked ? ',"revoked":true' : ''}${hidden ? ',"hidden":true' : ''}`;
  return `${json.slice(0, -1)},"seq":${seq},"received_at":${received_at}${marks}}`;
}

export async function storedEvent(
  db: Database,
  id: string,
): Promise<{ json: string; is_gone: boolean } | undefined> {
  const sql = `SELECT json, kind <> ${Kind.revoke} AND ${IS_REVOKED} AS is_gone FROM relay.events e WHERE id = $1`;
  return (await db.query<{ json: string; is_gone: boolean }>(sql, [hexBytes(id)]))[0];
}

export async function getEvent({ db }: Context, { id }: Ref): Promise<Document> {
  const event = await storedEvent(db, id);
  if (!event) throw new Refusal(404, 'event not found');
  if (event.is_gone) throw new Refusal(410, 'event revoked by its author');
  return { json: event.json };
}

export async function findVisible({ db }: Context, { ids }: Ids): Promise<Ids> {
  const rows = await db.query<{ id: string }>(
    `SELECT encode(id, 'hex') AS id FROM relay.events e WHERE e.id = ANY ($1) AND ${IS_VISIBLE}`,
    [binaryArray('bytea', ids)],
  );
  return { ids: rows.map(({ id }) => id) };
}

export async function getHistory({ db }: Context, request: GetHistoryRequest): Promise<Document> {
  const { agentId, kind } = request;
  const filter = { authors: [agentId], kinds: [kind], conditions: [`NOT ${IS_HIDDEN}`] };
  const { rows, nextCursor } = await newestEvents(db, filter, request);
  const history = jsonArray(rows.map(({ json }) => json).reverse());
  return {
    json: jsonObject({ agent_id: `"${agentId}"`, kind: `${kind}`, count: `${rows.length}`, history }),
    nextCursor,
  };
}
