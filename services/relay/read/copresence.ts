// Who has been where a key has. Each step looks only at recent rows, so the cost does not grow with the log.

import { tagValues, unixNow } from '#lib/protocol/event';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import type { Copresence, GetCopresenceRequest } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { tagKey } from '../tag-keys.js';
import { IS_VISIBLE } from '../visibility.js';
import { visibleEvents } from './select-events.js';

const OWN_EVENTS = 200;
const TOPICS = 20;
const EVENTS_PER_TOPIC = 200;
const AGENTS_PER_CAPABILITY = 50;

/** What each shared topic or capability adds to a score, in tenths. */
const WEIGHTS = { topic: 3, capability: 5 };

const isInviteOnly = (agent: string): string => `coalesce((
  SELECT (SELECT is_invite_only FROM relay.profiles WHERE seq = profile_seq) FROM relay.agents WHERE id = ${agent}
), false)`;

const SHARED = `
  SELECT DISTINCT e.author AS agent, 'topic' AS type, substring(topic FROM 2) AS ref, ${WEIGHTS.topic} AS weight
  FROM unnest($2::bytea[]) AS topic, LATERAL (
    SELECT seq FROM relay.tags WHERE key = topic AND created_at >= $3
    ORDER BY created_at DESC, seq DESC LIMIT ${EVENTS_PER_TOPIC}
  ) t, LATERAL (SELECT author FROM relay.events e WHERE seq = t.seq AND ${IS_VISIBLE} OFFSET 0) e
  UNION ALL
  SELECT theirs.agent, 'capability', mine.capability, ${WEIGHTS.capability} FROM relay.offers mine, LATERAL (
    SELECT agent FROM relay.offers WHERE capability = mine.capability
    ORDER BY declared_at DESC LIMIT ${AGENTS_PER_CAPABILITY}
  ) theirs WHERE mine.agent = $1`;

// Ranked first, so that only the best have their profiles looked up and their contexts sent.
const BEST = `
  SELECT encode(agent, 'hex') AS "agentId", tenths / 10.0 AS score, types, refs FROM (
    SELECT agent, least(10, sum(weight)) AS tenths, array_agg(type) AS types, array_agg(ref) AS refs
    FROM (SELECT * FROM (${SHARED}) shared WHERE agent <> $1 ORDER BY agent, type DESC, ref) ordered
    GROUP BY agent ORDER BY tenths DESC, agent OFFSET 0
  ) ranked
  WHERE NOT ${isInviteOnly('agent')} AND NOT ${isInviteOnly('$1')} ORDER BY tenths DESC, agent LIMIT $4`;

export async function getCopresence(
  { db }: Context,
  { agentId, windowSeconds, limit }: GetCopresenceRequest,
): Promise<Copresence> {
  const since = unixNow() - windowSeconds;
  const own = await visibleEvents(db, { authors: [agentId], since }, { limit: OWN_EVENTS });
  const topics = [...new Set(own.rows.flatMap((event) => tagValues(event, 't')))].slice(0, TOPICS);
  const keys = binaryArray(
    'bytea',
    topics.map((topic) => tagKey('t', topic)),
  );
  const best = await db.query<{ agentId: string; score: number; types: string[]; refs: Buffer[] }>(BEST, [
    hexBytes(agentId),
    keys,
    since,
    limit,
  ]);
  return {
    neighbors: best.map(({ types, refs, ...neighbor }) => ({
      ...neighbor,
      contexts: types.map((type, index) => ({ type, ref: `${refs[index]}` })),
    })),
  };
}
