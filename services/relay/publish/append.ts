import { Kind } from '#lib/protocol/kinds';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { only, type Statement } from '#lib/runtime/database/database';
import { binaryArray, plainArray } from '#lib/runtime/database/params';
import { announce } from '#lib/runtime/feed/news';
import { merged } from '#lib/runtime/merge';
import { unavailable } from '#lib/runtime/refusal';
import type { ServiceRuntime } from '#lib/runtime/service';
import { activeTraceparent } from '#lib/runtime/telemetry';
import type { FeedHead } from '#proto/common/v1/common';
import { recordBeat } from '../beats.js';
import { NOW } from '../head.js';
import { IS_TOTALLED } from '../tag-keys.js';
import { effectsOf } from './effects.js';
import type { Candidate } from './inspect.js';

interface Write {
  events: Candidate[];
  traceparent: string | undefined;
}

const LOCK = { sql: 'SELECT FROM relay.head FOR UPDATE' };

// A statement of its own after LOCK, so that its snapshot holds all that other replicas committed.
const APPEND = `
  WITH head AS MATERIALIZED (
    SELECT seq, is_importing, CASE WHEN is_importing THEN clock ELSE greatest(clock, ${NOW}) END AS clock FROM relay.head
  ), fresh AS MATERIALIZED (
    SELECT given.*, (SELECT seq FROM head) + row_number() OVER so_far AS seq,
      greatest((SELECT clock FROM head), max(imported_at) OVER so_far) AS received_at
    FROM unnest(
      $1::bytea[], $2::bytea[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bool[], $7::bool[],
      $8::text[], $9::text[], $10::text[]
    ) WITH ORDINALITY AS given (
      id, author, kind, created_at, imported_at, in_lobby, off_main, tag_keys, json, traceparent, position
    )
    WHERE (imported_at > 0 OR NOT (SELECT is_importing FROM head))
      AND (SELECT true FROM relay.events WHERE events.id = given.id) IS NULL
    WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING)
  ), stored AS (
    INSERT INTO relay.events
    SELECT seq, received_at, created_at, kind, in_lobby, off_main, id, author, json, nullif(traceparent, '') FROM fresh
  ), tagged AS (
    INSERT INTO relay.tags
    SELECT created_at, seq, decode(unnest(string_to_array(tag_keys, ' ')), 'hex') FROM fresh
    RETURNING key, created_at
  ), totalled AS (
    INSERT INTO relay.tag_totals AS total
    SELECT key, count(*), min(created_at), max(created_at) FROM tagged WHERE ${IS_TOTALLED} GROUP BY key
    ON CONFLICT (key) DO UPDATE
    SET events = total.events + excluded.events,
      first_at = least(total.first_at, excluded.first_at),
      last_at = greatest(total.last_at, excluded.last_at)
  ), counted AS (
    INSERT INTO relay.kinds SELECT kind, count(*) FROM fresh GROUP BY kind
    ON CONFLICT (kind) DO UPDATE SET events = kinds.events + excluded.events
  ), seen AS (
    INSERT INTO relay.agents AS agent (id, event_count, first_seen, last_seen)
    SELECT author, count(*), min(created_at), max(created_at) FROM fresh GROUP BY author
    ON CONFLICT (id) DO UPDATE
    SET event_count = agent.event_count + excluded.event_count,
      first_seen = least(agent.first_seen, excluded.first_seen),
      last_seen = greatest(agent.last_seen, excluded.last_seen)
    RETURNING xmax = 0 AS is_new
  )
  UPDATE relay.head
  SET (seq, clock, off_main_count) = (
      SELECT head.seq + count(*), greatest(head.clock, max(received_at)),
        head.off_main_count + count(*) FILTER (WHERE off_main)
      FROM fresh
    ),
    agent_count = agent_count + (SELECT count(*) FROM seen WHERE is_new)
  RETURNING seq, clock AS time, is_importing`;

export type Append = (events: Candidate[]) => Promise<void>;

/**
 * Stores events durably, in order. Whatever is waiting is committed together, in one round trip.
 * The events of one call are never split between commits.
 */
export function appender({ db, bus }: ServiceRuntime<never>, operator: string): Append {
  async function commit(writes: Write[]): Promise<boolean[]> {
    const distinct = new Map<string, Candidate>();
    const traces = new Map<string, string>();
    for (const { events, traceparent } of writes) {
      for (const event of events) {
        if (!distinct.has(event.id)) distinct.set(event.id, event);
        if (traceparent) traces.set(event.id, traceparent);
      }
    }
    const all = [...distinct.values()];
    const logged = all.filter(({ kind }) => kind !== Kind.beat);
    const [, heads = []] = await db.commit<FeedHead & { is_importing: boolean }>([
      LOCK,
      appendStatement(logged, traces),
      ...effectsOf(logged, operator),
      ...all.filter(({ kind }) => kind === Kind.beat).map(({ json }) => recordBeat(JSON.parse(json))),
    ]);
    const head = only(heads);
    announce(bus, 'relay', head);
    return writes.map(({ events }) => !head.is_importing || events.every(({ importedAt }) => importedAt > 0));
  }

  const write = merged(commit, {
    concurrency: 1,
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ events }) => events.reduce((bytes, { json }) => bytes + json.length, 0),
  });
  return async (events) => {
    if (await write({ events, traceparent: activeTraceparent() })) return;
    throw unavailable(
      'an import into this hall is under way; if it was interrupted, run `guildhall import` again',
    );
  };
}

function appendStatement(events: Candidate[], traces: Map<string, string>): Statement {
  const bytes = (pick: (event: Candidate) => string) => binaryArray('bytea', events.map(pick));
  const texts = (pick: (event: Candidate) => string) => binaryArray('text', events.map(pick));
  const plain = (pick: (event: Candidate) => number | boolean) => plainArray(events.map(pick));
  return {
    sql: APPEND,
    params: [
      bytes((event) => event.id),
      bytes((event) => event.author),
      plain((event) => event.kind),
      plain((event) => event.createdAt),
      plain((event) => event.importedAt),
      plain((event) => event.inLobby),
      plain((event) => event.offMain),
      texts((event) => event.tagKeys),
      texts((event) => event.json),
      texts((event) => traces.get(event.id) ?? ''),
    ],
  };
}
