import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Context } from '../context.js';
import { keyOf } from '../entries/entry.js';
import { findUnsociable } from '../entries/store.js';

export const DAY_SECONDS = 86_400;

interface Recent {
  /** Posts and claims, unless this says otherwise. */
  kinds?: number[];
  /** Anyone, when empty. */
  authors: string[];
  seconds: number;
  limit: number;
}

/** Visible events, newest first. */
export async function recentEvents(
  { services }: Context,
  { kinds = [Kind.post, Kind.claim], authors, seconds, limit }: Recent,
  call: Call,
): Promise<SignedEvent[]> {
  const { json } = await services.relay.listEvents(
    { kinds, authors, since: unixNow() - seconds, limit },
    call,
  );
  return JSON.parse(`${json}`);
}

/** Leaves out what is by `self`, or by a key that has asked not to be offered to others. */
export async function offeredTo<Item extends { agent_id: string }>(
  { db }: Context,
  self: string,
  items: Item[],
): Promise<Item[]> {
  const keyFor = (item: Item) => keyOf('network', item.agent_id);
  const unsociable = await findUnsociable(db, items.map(keyFor));
  return items.filter((item) => item.agent_id !== self && !unsociable.has(keyFor(item)));
}
