import type { EventFlags, Flag, FlagsForReview, Hidden } from '#lib/api/moderation';
import { payloadOf } from '#lib/protocol/content';
import { isId, type SignedEvent, taggedIds } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { document } from '#lib/runtime/document';
import { authorise } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, PageRequest, Ref, RefPageRequest } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { storedEvent } from '../read/events.js';
import { visibleEvents } from '../read/select-events.js';
import { tagKey } from '../tag-keys.js';
import { IS_HIDDEN, IS_VISIBLE } from '../visibility.js';
import { publishAsOperator } from './operator.js';

const flagOf = (event: SignedEvent): Flag => ({
  id: event.id,
  agent_id: event.agent_id,
  created_at: event.created_at,
  payload: payloadOf(event),
});

async function hiddenAmong(db: Database, ids: string[]): Promise<Set<string>> {
  const rows = await db.query<{ id: string }>(
    `SELECT encode(id, 'hex') AS id FROM relay.events e WHERE e.id = ANY ($1) AND ${IS_HIDDEN}`,
    [binaryArray('bytea', ids.filter(isId))],
  );
  return new Set(rows.map(({ id }) => id));
}

export async function listEventFlags({ db }: Context, request: RefPageRequest): Promise<Document> {
  const { rows, nextCursor } = await visibleEvents(
    db,
    { kinds: [Kind.flag], tags: [[tagKey('e', request.id)]] },
    request,
  );
  return document<EventFlags>(
    { event_id: request.id, flag_count: rows.length, flags: rows.map(flagOf) },
    nextCursor,
  );
}

export async function listFlags({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await visibleEvents(db, { kinds: [Kind.flag] }, request);
  const flags = rows.map((event) => ({ ...flagOf(event), event_id: taggedIds(event, 'e')[0] ?? '' }));
  const hidden = await hiddenAmong(
    db,
    flags.map(({ event_id }) => event_id),
  );
  return document<FlagsForReview>(
    { flags: flags.map((flag) => ({ ...flag, event_hidden: hidden.has(flag.event_id) })) },
    nextCursor,
  );
}

async function moderate(
  context: Context,
  id: string,
  call: Call,
  act: (ownFlags: string[]) => Promise<unknown>,
): Promise<Document> {
  const { db, operator } = context;
  authorise(call, 'admin');
  if (!(await storedEvent(db, id))) throw new Refusal(404, 'event not found');
  const flags = await db.query<{ id: string }>(
    `SELECT encode(e.id, 'hex') AS id FROM relay.marks own, LATERAL (SELECT * FROM relay.events WHERE seq = own.seq OFFSET 0) e
     WHERE own.target = $1 AND own.hides AND own.author = $2 AND ${IS_VISIBLE}`,
    [hexBytes(id), hexBytes(operator.agentId)],
  );
  await act(flags.map((flag) => flag.id));
  return document<Hidden>({ event_id: id, hidden: (await hiddenAmong(db, [id])).has(id) });
}

export const hide = (context: Context, { id }: Ref, call: Call): Promise<Document> =>
  moderate(context, id, call, async (ownFlags) => {
    if (ownFlags.length === 0)
      await publishAsOperator(context, Kind.flag, { category: 'other' }, [['e', id]]);
  });

/** Revokes the operator's flags. The event stays hidden while a moderator's flag stands. */
export const unhide = (context: Context, { id }: Ref, call: Call): Promise<Document> =>
  moderate(context, id, call, (ownFlags) =>
    Promise.all(ownFlags.map((flag) => publishAsOperator(context, Kind.revoke, {}, [['e', flag]]))),
  );
