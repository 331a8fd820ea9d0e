import { z } from 'zod';
import type { AgentHealth, Check, FleetHealth } from '#lib/api/health';
import { type Health, type Lifecycle, storedTime } from '#lib/api/registry-feed';
import { Term } from '#lib/api/registry-fields';
import { Params } from '#lib/runtime/database/params';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { GetHealthRequest, HealthSummary, ListHealthRequest } from '#proto/health/v1/health';
import type { Context } from './context.js';
import { isProbing } from './schedule.js';

export const HISTORY_MS = 86_400_000;
const CHECKS_IN_LIST = 24;
const MAX_TIME_MS = Date.UTC(9999, 0);

const AgentCursor = z.tuple([Term]);
const CheckCursor = z.tuple([z.int().min(0).max(MAX_TIME_MS)]);

interface AgentRow {
  id: string;
  name: string;
  lifecycle: Lifecycle;
  state: Health;
  has_target: boolean;
  refusal: string | null;
  last_seen: Date | null;
  total: number | null;
  ups: number | null;
  /** Newest first, each with its exact time. */
  checks: [string, Check][] | null;
}

/** A query for agents with their uptime and latest checks. It reads only the checks that it returns, and one more. */
function selectAgents(params: Params, checkCount: number, beforeMs = MAX_TIME_MS): string {
  const inHistory = `agent_id = agent.id AND checked_at > now() - interval '${HISTORY_MS} milliseconds'`;
  return `SELECT id, name, lifecycle, state, target IS NOT NULL AS has_target, refusal, last_seen,
      agent.checks - oldest.checks_before AS total, agent.ups - oldest.ups_before AS ups,
      (SELECT json_agg(json_build_array(checked_at, json::json) ORDER BY checked_at DESC) FROM (
        SELECT checked_at, json FROM health_checker.checks
        WHERE ${inHistory} AND checked_at < ${params.add(new Date(beforeMs), 'timestamptz')}
        ORDER BY checked_at DESC LIMIT ${params.add(checkCount, 'int')}) latest) AS checks
    FROM health_checker.agents agent LEFT JOIN LATERAL (
      SELECT checks_before, ups_before FROM health_checker.checks WHERE ${inHistory} ORDER BY checked_at LIMIT 1
    ) oldest ON true`;
}

async function findAgent(
  { db }: Context,
  id: string,
  checkCount: number,
  before?: number,
): Promise<AgentRow | undefined> {
  if (!Term.safeParse(id).success) return undefined;
  const params = new Params();
  const sql = `${selectAgents(params, checkCount, before)} WHERE id = ${params.add(id, 'text')}`;
  return (await db.query<AgentRow>(sql, params.values))[0];
}

export async function getHealth(
  context: Context,
  { id, limit, cursor }: GetHealthRequest,
  call: Call,
): Promise<Document> {
  const [before] = readCursor(cursor, CheckCursor) ?? [];
  await context.agents.catchUp(call);
  const agent = await findAgent(context, id, limit + 1, before);
  if (!agent)
    throw call.stale
      ? unavailable('the registry service is down or slow, so this agent may be new')
      : new Refusal(404, 'agent not found');
  const { rows, nextCursor } = pageOf(agent.checks ?? [], limit, ([at]) => [Date.parse(at)]);
  return document<AgentHealth>(healthOf(context, { ...agent, checks: rows }), nextCursor);
}

export async function listHealth(
  context: Context,
  { state, limit, cursor }: ListHealthRequest,
  call: Call,
): Promise<Document> {
  const [after] = readCursor(cursor, AgentCursor) ?? [''];
  await context.agents.catchUp(call);
  const params = new Params();
  const fetched = await context.db.query<AgentRow>(
    `${selectAgents(params, CHECKS_IN_LIST)}
     WHERE lifecycle <> 'deleted' AND id > ${params.add(after, 'text')} ${state ? `AND state = ${params.add(state, 'text')}` : ''}
     ORDER BY id LIMIT ${params.add(limit + 1, 'int')}`,
    params.values,
  );
  const { rows, nextCursor } = pageOf(
    fetched,
    limit,
    ({ id }) => [id],
    (agent) => Buffer.byteLength(JSON.stringify(agent)),
  );
  const agents = rows.map((agent) => healthOf(context, agent));
  return document<FleetHealth>({ agents, next_cursor: nextCursor ?? null }, nextCursor);
}

/** Checks are our own record, so there is nothing to catch up with. */
export async function getSummary(context: Context, { id }: Ref): Promise<HealthSummary> {
  const agent = await findAgent(context, id, 1);
  const last = agent?.checks?.[0]?.[1];
  if (!agent || !last) return {};
  return {
    uptimePct: uptimeOf(agent) ?? undefined,
    lastStatus: last.status,
    lastLatencyMs: last.latency_ms,
    lastCheckedAt: last.checked_at,
  };
}

const uptimeOf = ({ total, ups }: AgentRow): number | null =>
  total ? Math.round((10_000 * (ups ?? 0)) / total) / 100 : null;

function healthOf(context: Context, agent: AgentRow): AgentHealth {
  return {
    agent_id: agent.id,
    name: agent.name,
    state: agent.state,
    not_checked: whyNotChecked(context, agent),
    uptime_pct: uptimeOf(agent),
    total_checks: agent.total ?? 0,
    last_seen: agent.last_seen && storedTime(agent.last_seen.getTime()),
    checks: (agent.checks ?? []).map(([, check]) => check),
  };
}

function whyNotChecked({ settings }: Context, { lifecycle, has_target, refusal }: AgentRow): string | null {
  if (lifecycle !== 'active') return `the agent is ${lifecycle}`;
  if (!has_target) return 'the agent has no endpoint';
  return isProbing(settings) ? refusal : 'health checks are off';
}
