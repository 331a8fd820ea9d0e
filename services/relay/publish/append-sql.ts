// Appending is a database function, so that a commit of ordinary events is a single statement.

import { hash } from 'node:crypto';
import type { Database } from '#lib/runtime/database/database';
import { NOW } from '../head.js';
import { IS_TOTALLED } from '../tag-keys.js';

const LOCK = 'FROM relay.head FOR UPDATE';

const STORE = `
  WITH head AS MATERIALIZED (
    SELECT seq, is_importing, CASE WHEN is_importing THEN clock ELSE greatest(clock, ${NOW}) END AS clock FROM relay.head
  ), fresh AS MATERIALIZED (
    SELECT given.*, (SELECT seq FROM head) + row_number() OVER so_far AS seq,
      greatest((SELECT clock FROM head), max(imported_at) OVER so_far) AS received_at
    FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) WITH ORDINALITY AS given (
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
  RETURNING head.*`;

// STORE is a statement of its own after the lock, so its snapshot holds all that other replicas committed.
const DEFINITION = `(bytea[], bytea[], bigint[], bigint[], bigint[], bool[], bool[], text[], text[], text[])
  RETURNS SETOF relay.head LANGUAGE plpgsql AS $$ BEGIN PERFORM ${LOCK}; RETURN QUERY ${STORE}; END $$`;

// Named after its text, so that during an upgrade each version of the relay calls its own.
const NAME = `relay.append_${hash('sha256', DEFINITION).slice(0, 12)}`;

/** Takes one array for each column of `given`, and gives the new head. The comment in it names its span. */
export const APPEND = `/* INSERT INTO relay.events */
  SELECT seq, clock AS time, is_importing FROM ${NAME}($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`;

export function defineAppend(db: Database): Promise<void> {
  return db.transaction((tx) =>
    tx.script(`SELECT ${LOCK}; CREATE OR REPLACE FUNCTION ${NAME} ${DEFINITION}`),
  );
}
