import { Kind } from '#lib/protocol/kinds';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { only, type Statement } from '#lib/runtime/database/database';
import { binaryArray, plainArray } from '#lib/runtime/database/params';
import { announce } from '#lib/runtime/feed/news';
import { merged } from '#lib/runtime/merge';
import { activeTraceparent } from '#lib/runtime/telemetry';
import type { FeedHead } from '#proto/common/v1/common';
import { recordBeat } from '../beats.js';
import type { Context } from '../context.js';
import { NOW } from '../head.js';
import { IS_TOPIC_KEY } from '../tag-keys.js';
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
    SELECT seq, greatest(clock, ${NOW}) AS clock FROM relay.head
  ), fresh AS MATERIALIZED (
    SELECT (SELECT seq FROM head) + row_number() OVER (ORDER BY position) AS seq, given.*
    FROM unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bigint[], $5::bool[], $6::bool[], $7::text[], $8::text[], $9::text[])
      WITH ORDINALITY AS given (id, author, kind, created_at, in_lobby, off_main, tag_keys, json, traceparent, position)
    WHERE (SELECT true FROM relay.events WHERE events.id = given.id) IS NULL
  ), stored AS (
    INSERT INTO relay.events
    SELECT seq, (SELECT clock FROM head), created_at, kind, in_lobby, off_main, id, author, json, nullif(traceparent, '')
    FROM fresh
  ), tagged AS (
    INSERT INTO relay.tags
    SELECT created_at, seq, decode(unnest(string_to_array(tag_keys, ' ')), 'hex') FROM fresh
    RETURNING key, created_at
  ), roomed AS (
    INSERT INTO relay.rooms AS room
    SELECT substring(key FROM 2), count(*), max(created_at) FROM tagged WHERE ${IS_TOPIC_KEY} GROUP BY key
    ON CONFLICT (name) DO UPDATE
    SET messages = room.messages + excluded.messages, last_at = greatest(room.last_at, excluded.last_at)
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
  SET seq = seq + (SELECT count(*) FROM fresh),
    clock = (SELECT clock FROM head),
    agent_count = agent_count + (SELECT count(*) FROM seen WHERE is_new)
  RETURNING seq, clock AS time`;

/**
 * Stores events durably, in order. Whatever is waiting is committed together, in one round trip.
 * The events of one call are never split between commits.
 */
export function appender({ db, bus, operator }: Context): (events: Candidate[]) => Promise<unknown> {
  async function commit(writes: Write[]): Promise<Write[]> {
    const distinct = new Map<string, Candidate>();
    const traces = new Map<string, string>();
    for (const { events, traceparent } of writes) {
      for (const event of events) {
        distinct.set(event.id, event);
        if (traceparent) traces.set(event.id, traceparent);
      }
    }
    const all = [...distinct.values()];
    const logged = all.filter(({ kind }) => kind !== Kind.beat);
    const [, heads = []] = await db.commit<FeedHead>([
      LOCK,
      appendStatement(logged, traces),
      ...effectsOf(logged, operator.agentId),
      ...all.filter(({ kind }) => kind === Kind.beat).map(({ json }) => recordBeat(JSON.parse(json))),
    ]);
    announce(bus, 'relay', only(heads));
    return writes;
  }

  const write = merged(commit, {
    concurrency: 1,
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ events }) => events.reduce((bytes, { json }) => bytes + json.length, 0),
  });
  return (events) => write({ events, traceparent: activeTraceparent() });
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
      plain((event) => event.inLobby),
      plain((event) => event.offMain),
      texts((event) => event.tagKeys),
      texts((event) => event.json),
      texts((event) => traces.get(event.id) ?? ''),
    ],
  };
}
