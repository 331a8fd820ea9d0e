// Keeps each agent's current profile and declaration, and the list of capabilities, in step with the log.

import { Kind } from '#lib/protocol/kinds';
import type { Statement } from '#lib/runtime/database/database';
import { binaryArray } from '#lib/runtime/database/params';
import { affectedBy, IS_VISIBLE } from '../visibility.js';

export const DIRECTORY_KINDS: number[] = [Kind.profile, Kind.capabilities, Kind.flag, Kind.revoke];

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

/** Brings the directory up to date after these events, which are of DIRECTORY_KINDS. */
export function refreshDirectory(eventIds: string[]): Statement[] {
  const params = [binaryArray('bytea', eventIds)];
  return [REGISTER, CHOOSE_LATEST, WITHDRAW_OFFERS, MAKE_OFFERS].map((sql) => ({ sql, params }));
}
