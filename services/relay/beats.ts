// Kind 11 says "I am alive". Beats are kept for a week, outside the log.

import type { BeatHealth } from '#lib/api/network';
import { asNumber, asText, contentFields } from '#lib/protocol/content';
import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { type Database, only, type Statement } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { document } from '#lib/runtime/document';
import type { Document, Ref } from '#proto/common/v1/common';
import type { AgentIds } from '#proto/relay/v1/relay';
import type { Context } from './context.js';

const DAY = 86_400;
const WEEK = 7 * DAY;
const BUCKET_SECONDS = 900;
const HEALTHY_SECONDS = 1800;
const MAX_LATENCY_MS = 1e12;

export function recordBeat(event: SignedEvent): Statement {
  const fields = contentFields(event);
  const status = asText(fields.status)?.toLowerCase() ?? 'ok';
  return {
    sql: 'INSERT INTO relay.beats VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING',
    params: [
      hexBytes(event.agent_id),
      event.created_at,
      hexBytes(event.id),
      status === 'ok' || status === 'down' ? status : 'degraded',
      // To the microsecond: Postgres refuses to halve the smallest floats.
      asNumber(fields.latency_ms, 0, MAX_LATENCY_MS)?.toFixed(3),
    ],
  };
}

export const pruneBeats = (db: Database): Promise<unknown> =>
  db.query('DELETE FROM relay.beats WHERE created_at <= $1', [unixNow() - WEEK]);

const beatsWithin = (agent: string, now: string, seconds: number): string =>
  `relay.beats WHERE author = ${agent} AND created_at > ${now} - ${seconds}`;

const uptime = (agent: string, now: string, seconds: number): string => `(
  SELECT round(100.0 * count(DISTINCT greatest(${now} - created_at, 0) / ${BUCKET_SECONDS}) / ${seconds / BUCKET_SECONDS}, 2)
  FROM ${beatsWithin(agent, now, seconds)} AND status <> 'down'
)`;

/** A one-row query for `last_seen_at`, `is_healthy` and `uptime_24h_pct`. The arguments are SQL. */
export const livenessOf = (agent: string, now: string): string => `
  SELECT latest.created_at AS last_seen_at,
    coalesce(latest.status = 'ok' AND latest.created_at >= ${now} - ${HEALTHY_SECONDS}, false) AS is_healthy,
    CASE WHEN latest.created_at IS NULL THEN 0 ELSE ${uptime(agent, now, DAY)} END AS uptime_24h_pct
  FROM (SELECT) one LEFT JOIN LATERAL (
    SELECT created_at, status FROM ${beatsWithin(agent, now, WEEK)} ORDER BY created_at DESC, arrival DESC LIMIT 1
  ) latest ON true`;

const HEALTH = `
  SELECT liveness.*, ${uptime('$1', '$2::bigint', WEEK)} AS uptime_7d_pct,
    (SELECT count(*) FROM ${beatsWithin('$1', '$2::bigint', DAY)}) AS beats_24h,
    (sorted[(n + 1) / 2] + sorted[n / 2 + 1]) / 2 AS p50_latency_ms,
    sorted[CASE WHEN n < 20 THEN n ELSE n * 95 / 100 END] AS p95_latency_ms
  FROM (${livenessOf('$1', '$2::bigint')}) liveness, (
    SELECT array_agg(latency_ms ORDER BY latency_ms) AS sorted, count(*) AS n
    FROM ${beatsWithin('$1', '$2::bigint', WEEK)} AND latency_ms IS NOT NULL
  ) latencies`;

export async function getAgentHealth({ db }: Context, { id }: Ref): Promise<Document> {
  const health = only(
    await db.query<Omit<BeatHealth, 'agent_id' | 'status_notes'>>(HEALTH, [hexBytes(id), unixNow()]),
  );
  return document<BeatHealth>({ agent_id: id, ...health, status_notes: [] });
}

const MAX_HEALTHY = 40_000;

const healthyAmong = (condition: string): string => `
  SELECT encode(author, 'hex') AS id FROM (
    SELECT DISTINCT ON (author) author, status FROM relay.beats WHERE created_at >= $1 AND ${condition}
    ORDER BY author, created_at DESC, arrival DESC
  ) latest WHERE status = 'ok' LIMIT ${MAX_HEALTHY}`;

export async function findHealthy({ db }: Context, { agentIds }: AgentIds): Promise<AgentIds> {
  const since = unixNow() - HEALTHY_SECONDS;
  const rows = await (agentIds.length > 0
    ? db.query<{ id: string }>(healthyAmong('author = ANY ($2)'), [since, binaryArray('bytea', agentIds)])
    : db.query<{ id: string }>(healthyAmong('true'), [since]));
  return { agentIds: rows.map(({ id }) => id) };
}
