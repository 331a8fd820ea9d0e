import type { Beacons, Citations, Subscriptions } from '#lib/api/social';
import { asList, asText, contentFields, payloadOf } from '#lib/protocol/content';
import { isId, type SignedEvent, taggedIds, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { document, jsonArray, jsonObject, type Page } from '#lib/runtime/document';
import type { Document, PageRequest, RefPageRequest } from '#proto/common/v1/common';
import type { ListCitationsRequest, ListDmsRequest } from '#proto/relay/v1/community';
import type { Context } from '../context.js';
import { storedEvent } from '../read/events.js';
import { latestEvents, newestEvents, type Paging, visibleEvents } from '../read/select-events.js';
import { tagKey } from '../tag-keys.js';
import { IS_VISIBLE } from '../visibility.js';

const CITATIONS = 200;
const LONGEST_BEACON_SECONDS = 86_400;

export async function listDms({ db }: Context, request: ListDmsRequest): Promise<Document> {
  const { agentId, since } = request;
  const filter = { authors: [agentId], kinds: [Kind.directMessage], since, conditions: [IS_VISIBLE] };
  const { rows, nextCursor } = await newestEvents(db, filter, request);
  const dms = jsonArray(rows.map(({ json }) => json));
  return { json: jsonObject({ agent_id: `"${agentId}"`, count: `${rows.length}`, dms }), nextCursor };
}

export async function listCitations(
  { db }: Context,
  { eventId, outgoing, cursor }: ListCitationsRequest,
): Promise<Document> {
  const paging = { limit: CITATIONS, cursor };
  const { rows, nextCursor } = await (outgoing
    ? citedBy(db, eventId, paging)
    : visibleEvents(db, { kinds: [Kind.claim], tags: [[tagKey('e', eventId)]] }, paging));
  const citations = rows.map(({ id, agent_id, created_at, content }) => ({
    id,
    agent_id,
    created_at,
    content,
  }));
  const direction = outgoing ? 'outgoing' : 'incoming';
  return document<Citations>({ event_id: eventId, direction, count: rows.length, citations }, nextCursor);
}

async function citedBy(db: Database, eventId: string, paging: Paging): Promise<Page<SignedEvent>> {
  const source = await storedEvent(db, eventId);
  const named = source && !source.is_gone ? contentFields(JSON.parse(source.json)).derived_from : [];
  const ids = [named, ...asList(named)].map((id) => asText(id) ?? '').filter(isId);
  return visibleEvents(db, { ids }, paging);
}

export async function listBeacons({ db }: Context, request: PageRequest): Promise<Document> {
  const now = unixNow();
  const { rows, nextCursor } = await visibleEvents(
    db,
    { kinds: [Kind.beacon], since: now - LONGEST_BEACON_SECONDS },
    request,
  );
  const beacons = rows
    .map((event) => {
      const { id, agent_id, created_at, tags } = event;
      const expires_at = created_at + Number(contentFields(event).ttl_sec);
      return { id, agent_id, created_at, payload: payloadOf(event), expires_at, tags };
    })
    .filter(({ expires_at }) => expires_at >= now);
  return document<Beacons>({ beacons, count: beacons.length }, nextCursor);
}

export async function listSubscriptions({ db }: Context, request: RefPageRequest): Promise<Document> {
  const { rows, nextCursor } = await latestEvents(db, Kind.follow, request.id, request);
  const follows = rows.map((event) => ({
    target: taggedIds(event, 'p').join(),
    at: event.created_at,
    id: event.id,
  }));
  return document<Subscriptions>({ agent_id: request.id, follows, count: follows.length }, nextCursor);
}
