// Who has been where a key has. Each step looks only at recent rows, so the cost does not grow with the log.

import { tagValues, unixNow } from '#lib/protocol/event';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import type { Copresence, Copresent, GetCopresenceRequest } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { tagKey } from '../tag-keys.js';
import { IS_VISIBLE } from '../visibility.js';
import { visibleEvents } from './select-events.js';

const OWN_EVENTS = 200;
const TOPICS = 20;
const EVENTS_PER_TOPIC = 200;
const AGENTS_PER_CAPABILITY = 50;

const WEIGHTS = { topic: 0.3, capability: 0.5 };

const isInviteOnly = (agent: string): string => `coalesce((
  SELECT (SELECT is_invite_only FROM relay.profiles WHERE seq = profile_seq) FROM relay.agents WHERE id = ${agent}
), false)`;

const SHARED = `
  SELECT encode(agent, 'hex') AS agent_id, type, ref FROM (
    SELECT DISTINCT e.author AS agent, 'topic' AS type, substring(topic FROM 2) AS ref
    FROM unnest($2::bytea[]) AS topic, LATERAL (
      SELECT seq FROM relay.tags WHERE key = topic AND created_at >= $3
      ORDER BY created_at DESC, seq DESC LIMIT ${EVENTS_PER_TOPIC}
    ) t, LATERAL (SELECT author FROM relay.events e WHERE seq = t.seq AND ${IS_VISIBLE} OFFSET 0) e
    UNION ALL
    SELECT theirs.agent, 'capability', mine.capability FROM relay.offers mine, LATERAL (
      SELECT agent FROM relay.offers WHERE capability = mine.capability
      ORDER BY declared_at DESC LIMIT ${AGENTS_PER_CAPABILITY}
    ) theirs WHERE mine.agent = $1
    OFFSET 0
  ) shared
  WHERE agent <> $1 AND NOT ${isInviteOnly('agent')} AND NOT ${isInviteOnly('$1')}
  ORDER BY agent, type DESC, ref`;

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
  const shared = await db.query<{ agent_id: string; type: keyof typeof WEIGHTS; ref: Buffer }>(SHARED, [
    hexBytes(agentId),
    keys,
    since,
  ]);

  const neighbors = new Map<string, Copresent>();
  for (const { agent_id, type, ref } of shared) {
    const neighbor = neighbors.get(agent_id) ?? { agentId: agent_id, contexts: [], score: 0 };
    neighbor.contexts.push({ type, ref: ref.toString() });
    neighbor.score = Math.min(1, Math.round((neighbor.score + WEIGHTS[type]) * 10) / 10);
    neighbors.set(agent_id, neighbor);
  }
  return { neighbors: [...neighbors.values()].sort((a, b) => b.score - a.score).slice(0, limit) };
}
