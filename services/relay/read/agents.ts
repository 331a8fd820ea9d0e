import { z } from 'zod';
import { HexId } from '#lib/api/fields';
import type { AgentSummary, NetworkAgent, NetworkAgents } from '#lib/api/network';
import { asFields, asList, asText, isFields, isShallow, parseContent } from '#lib/protocol/content';
import { unixNow } from '#lib/protocol/event';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { only } from '#lib/runtime/database/database';
import { binaryArray, hexBytes, Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { document, readCursor } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Document, Ref } from '#proto/common/v1/common';
import type { Count, CountAgentsRequest, ListAgentsRequest } from '#proto/relay/v1/relay';
import { livenessOf } from '../beats.js';
import type { Context } from '../context.js';

/** `json` is the profile event, or '' without one. */
type AgentRow = Omit<AgentSummary, 'name'> & { json: string };

const Cursor = z.tuple([z.int(), HexId]);

const SUMMARY = `encode(id, 'hex') AS agent_id, event_count, first_seen, last_seen, is_healthy, uptime_24h_pct, last_seen_at`;

export const eventAt = (seq: string): string =>
  `coalesce((SELECT json FROM relay.events WHERE seq = ${seq}), '')`;

const withProfile = (agents: string, now: string): string => `
  SELECT a.*, liveness.*, ${eventAt('a.profile_seq')} AS json
  FROM (${agents}) a, LATERAL (${livenessOf('a.id', now)} OFFSET 0) liveness OFFSET 0`;

const contentOf = (json: string): string | null => (json ? JSON.parse(json).content : null);

const nameIn = (profile: unknown): string | null => asText(asFields(profile).name) ?? null;

function filterOf({ name, only: among, except }: CountAgentsRequest, params: Params): string[] {
  const bytes = (value: Buffer, type = 'bytea') => params.add(value, type);
  const ids = (values: string[]) => bytes(binaryArray('bytea', values), 'bytea[]');
  const hasName = (part: string) =>
    `(SELECT position(${bytes(Buffer.from(part.toLowerCase()))} IN lower_name) > 0 FROM relay.profiles WHERE seq = profile_seq)`;
  return [
    ...(name ? [hasName(name)] : []),
    ...(among ? [`id = ANY (${ids(among.agentIds)})`] : []),
    ...(except?.agentIds.length ? [`id NOT IN (SELECT unnest(${ids(except.agentIds)}))`] : []),
  ];
}

export async function countAgents({ db }: Context, request: CountAgentsRequest): Promise<Count> {
  const params = new Params();
  const filter = filterOf(request, params).join(' AND ');
  const sql = filter
    ? `SELECT count(*) FROM relay.agents WHERE ${filter}`
    : 'SELECT agent_count AS count FROM relay.head';
  return only(await db.query<Count>(sql, params.values));
}

export async function listAgents({ db }: Context, request: ListAgentsRequest): Promise<Document> {
  const { limit, cursor, offset = 0 } = request;
  const params = new Params();
  const [lastSeen, id] = readCursor(cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER, ''];
  const order = 'last_seen DESC, id DESC';
  const agents = `
    SELECT * FROM relay.agents
    WHERE (last_seen, id) < (${params.add(lastSeen, 'bigint')}, ${params.add(hexBytes(id), 'bytea')})
      AND ${filterOf(request, params).join(' AND ') || 'true'}
    ORDER BY ${order} LIMIT ${params.add(limit + 1, 'int')} OFFSET ${params.add(offset, 'bigint')}`;
  const sql = withinBytes(
    withProfile(agents, params.add(unixNow(), 'bigint')),
    SUMMARY,
    order,
    MAX_MESSAGE_BYTES,
  );

  const fetched = await db.query<Measured<AgentRow>>(sql, params.values);
  const { rows, nextCursor } = jsonPage<AgentRow>(fetched, limit, (row) => [row.last_seen, row.agent_id]);
  const listed = rows.map(({ json, ...summary }) => {
    const content = contentOf(json);
    return {
      ...summary,
      name: content === null ? null : nameIn(parseContent(content)),
      latest_profile: content,
    };
  });
  return document<NetworkAgents>({ agents: listed }, nextCursor);
}

const AGENT = `SELECT ${SUMMARY}, json, ${eventAt('declaration_seq')} AS declaration
  FROM (${withProfile('SELECT * FROM relay.agents WHERE id = $1', '$2::bigint')}) agent`;

export async function getAgent({ db }: Context, { id }: Ref): Promise<Document> {
  const [row] = await db.query<AgentRow & { declaration: string }>(AGENT, [hexBytes(id), unixNow()]);
  if (!row) throw new Refusal(404, 'agent not found');
  const { json, declaration, ...summary } = row;
  const profile = parseContent(contentOf(json) ?? '');
  return document<Omit<NetworkAgent, 'credit_balance'>>({
    ...summary,
    name: nameIn(profile),
    profile: isFields(profile) && isShallow(profile) ? profile : null,
    capabilities: asList(asFields(parseContent(contentOf(declaration) ?? '')).capabilities).filter((entry) =>
      isShallow(entry),
    ),
  });
}
