import type { SignedEvent } from '#lib/protocol/event';
import type { Page } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { ListEventsRequest } from '#proto/relay/v1/relay';
import type { Context } from './context.js';

/** How many events a search through the relay's listing looks at. */
export const MAX_EXAMINED = 5000;
const MAX_PAGE = 1000;

type Query = Partial<ListEventsRequest> & Pick<ListEventsRequest, 'limit'>;

/** One page of the relay's visible events, newest first. */
export async function eventsPage(
  { services }: Context,
  query: Query,
  call: Call,
): Promise<Page<SignedEvent>> {
  const { json, nextCursor } = await services.relay.listEvents({ kinds: [], authors: [], ...query }, call);
  return { rows: JSON.parse(`${json}`), nextCursor };
}

/** What `pick` makes of the newest events, until it has made `query.limit` things or MAX_EXAMINED events were seen. */
export async function pickEvents<T>(
  context: Context,
  query: Query,
  pick: (event: SignedEvent) => T | undefined,
  call: Call,
): Promise<T[]> {
  const picked: T[] = [];
  let cursor: string | undefined;
  for (let examined = 0; picked.length < query.limit && examined < MAX_EXAMINED; ) {
    const page = await eventsPage(
      context,
      { ...query, cursor, limit: examined > 0 ? MAX_PAGE : Math.min(query.limit, MAX_PAGE) },
      call,
    );
    picked.push(...page.rows.map(pick).filter((item) => item !== undefined));
    // A page that was cut for its size counts as a full one, which bounds the bytes read too.
    examined += examined > 0 ? MAX_PAGE : page.rows.length;
    cursor = page.nextCursor;
    if (!cursor) break;
  }
  return picked.slice(0, query.limit);
}
