// What a few kinds change beside the log. Each statement runs after its event is stored, in the same
// commit, and is harmless when the event was a duplicate.

import { appointmentOf } from '#lib/protocol/appointment';
import { asText, contentFields } from '#lib/protocol/content';
import { isId, type SignedEvent, taggedIds, tagValues } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Statement } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { affectedBy, IS_VISIBLE } from '../visibility.js';
import type { Candidate } from './inspect.js';

type Effect = (event: SignedEvent, operator: string) => Statement[];

const describe: Effect = (event) => {
  const { name, discoverability } = contentFields(event);
  const sql =
    'INSERT INTO relay.profiles SELECT seq, $2, $3 FROM relay.events WHERE id = $1 ON CONFLICT DO NOTHING';
  const lowerName = Buffer.from(asText(name)?.toLowerCase() ?? '');
  return [{ sql, params: [hexBytes(event.id), lowerName, discoverability === 'invite_only'] }];
};

const declare: Effect = (event) => [
  {
    sql: `INSERT INTO relay.declared SELECT seq, unnest($2::bytea[]) FROM relay.events WHERE id = $1
      ON CONFLICT DO NOTHING`,
    params: [hexBytes(event.id), tagValues(event, 'cap').map((capability) => Buffer.from(capability))],
  },
];

// A flag hides if its author is the operator, or was a moderator when the flag arrived.
const mark: Effect = (event, operator) => [
  {
    sql: `INSERT INTO relay.marks
      SELECT seq, kind = ${Kind.flag}, id, author, unnest($2::bytea[]) FROM relay.events e
      WHERE id = $1 AND (kind = ${Kind.revoke} OR author = $3 OR (
        SELECT active FROM relay.appointments a
        WHERE a.role = 'moderator' AND a.agent = e.author AND a.seq < e.seq ORDER BY a.seq DESC LIMIT 1
      ))
      ON CONFLICT DO NOTHING`,
    params: [
      hexBytes(event.id),
      binaryArray('bytea', taggedIds(event, 'e').filter(isId)),
      hexBytes(operator),
    ],
  },
];

const appoint: Effect = (event, operator) => {
  const appointment = appointmentOf(event, operator);
  if (!appointment) return [];
  const sql = `INSERT INTO relay.appointments SELECT seq, $2, $3, $4 FROM relay.events WHERE id = $1
    ON CONFLICT DO NOTHING`;
  return [
    {
      sql,
      params: [hexBytes(event.id), appointment.role, hexBytes(appointment.agentId), appointment.active],
    },
  ];
};

const EFFECTS: Record<number, Effect> = {
  [Kind.profile]: describe,
  [Kind.capabilities]: declare,
  [Kind.flag]: mark,
  [Kind.revoke]: mark,
  [Kind.appointment]: appoint,
};

/** The agents whose profile or declaration the events `$1` may have changed. */
const TOUCHED = `ARRAY(
  SELECT author FROM relay.events WHERE id = ANY ($1) AND kind IN (${Kind.profile}, ${Kind.capabilities})
  UNION SELECT affected.author FROM unnest($1::bytea[]) AS cause, LATERAL (${affectedBy('cause')} OFFSET 0) affected
)`;

const latestVisible = (kind: number): string => `(
  SELECT seq FROM relay.events e WHERE e.author = agents.id AND e.kind = ${kind} AND ${IS_VISIBLE}
  ORDER BY created_at DESC, seq DESC LIMIT 1
)`;

const REGISTER = `
  WITH joined AS (
    UPDATE relay.agents SET is_registered = true
    WHERE id = ANY (ARRAY(SELECT author FROM relay.events WHERE id = ANY ($1) AND kind = ${Kind.profile}))
      AND NOT is_registered
    RETURNING 1
  )
  UPDATE relay.head SET registered_count = registered_count + (SELECT count(*) FROM joined)`;

const CHOOSE_LATEST = `
  UPDATE relay.agents
  SET profile_seq = ${latestVisible(Kind.profile)}, declaration_seq = ${latestVisible(Kind.capabilities)}
  WHERE id = ANY (${TOUCHED})`;

const WITHDRAW_OFFERS = `
  WITH touched AS MATERIALIZED (SELECT unnest(${TOUCHED}) AS id),
  withdrawn AS (DELETE FROM relay.offers WHERE agent = ANY (ARRAY(SELECT id FROM touched)) RETURNING capability)
  INSERT INTO relay.capabilities AS c
  SELECT capability, count(*), coalesce((
    SELECT declared_at FROM relay.offers o
    WHERE o.capability = withdrawn.capability AND o.agent NOT IN (SELECT id FROM touched)
    ORDER BY declared_at DESC LIMIT 1
  ), 0)
  FROM withdrawn GROUP BY capability
  ON CONFLICT (name) DO UPDATE SET providers = c.providers - excluded.providers, last_declared = excluded.last_declared`;

const MAKE_OFFERS = `
  WITH made AS (
    INSERT INTO relay.offers
    SELECT id, capability, (SELECT created_at FROM relay.events WHERE seq = declaration_seq)
    FROM relay.agents, LATERAL (SELECT capability FROM relay.declared WHERE seq = declaration_seq OFFSET 0) declared
    WHERE id = ANY (${TOUCHED})
    RETURNING capability, declared_at
  )
  INSERT INTO relay.capabilities AS c SELECT capability, count(*), max(declared_at) FROM made GROUP BY capability
  ON CONFLICT (name) DO UPDATE
  SET providers = c.providers + excluded.providers, last_declared = greatest(c.last_declared, excluded.last_declared)`;

export function effectsOf(events: Candidate[], operator: string): Statement[] {
  const causes = events.filter(({ kind }) => kind in EFFECTS);
  if (causes.length === 0) return [];
  const params = [
    binaryArray(
      'bytea',
      causes.map(({ id }) => id),
    ),
  ];
  return [
    ...causes.flatMap(({ kind, json }) => EFFECTS[kind]?.(JSON.parse(json), operator) ?? []),
    ...[REGISTER, CHOOSE_LATEST, WITHDRAW_OFFERS, MAKE_OFFERS].map((sql) => ({ sql, params })),
  ];
}
