import { randomUUID } from 'node:crypto';
import type { AuditEvent } from '#lib/api/registry-feed';
import { patternsOf, TASK_EVENTS, type WebhookPayload } from '#lib/api/webhooks';
import { only, type Transaction } from '#lib/runtime/database/database';
import { Follower, type Sink } from '#lib/runtime/feed/follower';
import { storedSink } from '#lib/runtime/feed/stored-sink';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedEntry, FeedPage } from '#proto/common/v1/common';

export type FeedName = 'registry' | 'ledger';
export type Feeds = Record<FeedName, Follower>;

type Event = Omit<WebhookPayload, 'delivered_at'>;

/** A receiver's path or query is often its only password, so other receivers are not told it. */
const withOrigin = (state: AuditEvent['after']) =>
  typeof state?.url === 'string' ? { ...state, url: new URL(state.url).origin } : state;

const SOURCES: Record<FeedName, { types: string[]; eventOf(entry: FeedEntry): Event }> = {
  registry: {
    types: ['event'],
    eventOf({ json }) {
      const { id, action, actor_name, target_type, target_id, before, after }: AuditEvent = JSON.parse(json);
      const states =
        target_type === 'webhook'
          ? { before: withOrigin(before), after: withOrigin(after) }
          : { before, after };
      return { id, event: action, data: { actor: actor_name, target_type, target_id, ...states } };
    },
  },
  ledger: {
    types: TASK_EVENTS,
    eventOf: ({ type, json }) => ({ id: randomUUID(), event: type, data: JSON.parse(json) }),
  },
};

export const feedsOf = (patterns: string[]): FeedName[] => [
  ...new Set(patterns.map((pattern) => (pattern.startsWith('task.') ? 'ledger' : 'registry'))),
];

export const bodyOf = ({ id, event, data }: Event): string =>
  JSON.stringify({ id, event, delivered_at: new Date().toISOString(), data } satisfies WebhookPayload);

/** Turns each feed's entries into deliveries, in the transaction that moves its cursor, and so exactly once. */
export function followFeeds(runtime: ServiceRuntime<FeedName>, wakeSender: () => void): Feeds {
  const { db, services } = runtime;

  function follow(feed: FeedName): Follower {
    const stored = storedSink(db, {
      schema: 'webhook_dispatcher',
      name: feed,
      async apply(tx, page) {
        if (page.entries.length === 0) return;
        await enqueue(tx, feed, page);
        tx.afterCommit(wakeSender);
      },
    });

    // A feed is not read while no webhook wants it, and what precedes them all is passed over.
    const position: Sink['position'] = async () => {
      const { start } = only(
        await db.query<{ start: number | null }>(
          `SELECT min(${feed}_after) AS start FROM webhook_dispatcher.webhooks`,
        ),
      );
      if (start === null) return undefined;
      const cursor = (await stored.position()) ?? 0;
      if (cursor < start)
        await stored.commit(cursor, { entries: [], through: start, headSeq: start, headTime: 0 });
      return Math.max(cursor, start);
    };
    const { types } = SOURCES[feed];
    return new Follower(
      { feed, types, read: services[feed].readFeed, sink: { ...stored, position } },
      runtime,
    );
  }

  return { registry: follow('registry'), ledger: follow('ledger') };
}

function enqueue(tx: Transaction, feed: FeedName, { entries }: FeedPage): Promise<unknown> {
  const rows = entries.flatMap((entry) => {
    const { seq, time, traceparent } = entry;
    const { id, event, data } = SOURCES[feed].eventOf(entry);
    // The test itself went to its own webhook. This is only its audit entry.
    if (event === 'webhook.test') return [];
    return {
      seq,
      time,
      traceparent,
      id,
      event,
      patterns: patternsOf(event),
      body: bodyOf({ id, event, data }),
    };
  });
  // An event from before a pause is owed to the webhook, even if it is read only now.
  return tx.query(
    `INSERT INTO webhook_dispatcher.deliveries (lane, due_at, event_id, event, body, traceparent)
     SELECT hook.id, now(), entry.id, event, body, traceparent
     FROM json_to_recordset($1)
       AS entry (seq bigint, time bigint, traceparent text, id text, event text, patterns text[], body text)
     JOIN webhook_dispatcher.webhooks hook ON hook.events && patterns AND seq > hook.${feed}_after
     WHERE hook.paused_at IS NULL OR to_timestamp(time + 1) <= hook.paused_at
     ORDER BY seq`,
    [JSON.stringify(rows)],
  );
}
