import type { Metrics } from '#lib/api/metrics';
import { document } from '#lib/runtime/document';
import { shared } from '#lib/runtime/merge';
import type { Call } from '#lib/runtime/rpc/contract';
import { VERSION } from '#lib/runtime/version';
import type { Document } from '#proto/common/v1/common';
import type { InvocationContext } from './context.js';
import {
  jsonRows,
  lastDay,
  latenciesOf,
  meanLatency,
  type Part,
  percentile,
  readParts,
  successRate,
  totalsSince,
} from './figures.js';
import { type Counters, DAY, HALL } from './rollups.js';

const MAX_TOP_AGENTS = 5;
const MAX_DOWN_NAMES = 100;

const busiest: Part<(Counters & { scope: string; name: string })[]> = () =>
  jsonRows(`SELECT day.*, name FROM registry.invocation_day day,
      LATERAL (SELECT name FROM registry.agents WHERE id = scope AND lifecycle <> 'deleted' LIMIT 1) agent
    WHERE calls > 0 ORDER BY calls DESC, scope LIMIT ${MAX_TOP_AGENTS}`);

const DOWN = `SELECT name FROM registry.agents WHERE lifecycle <> 'deleted' AND status <> 'active'
  ORDER BY name LIMIT ${MAX_DOWN_NAMES}`;

/** Answers /metrics. Each half is read again only when the head check shows that it could have changed. */
export function hallMetrics(context: InvocationContext) {
  const census = untilChanged<Awaited<ReturnType<typeof readCensus>>>();
  const traffic = untilChanged<Awaited<ReturnType<typeof readTraffic>>>();

  const read = shared(async () => {
    const [{ seq }, { end, version, isBehind }] = await Promise.all([context.feed.head(), context.present()]);
    const [{ registry, health }, calls] = await Promise.all([
      census(`${seq}`, () => readCensus(context)),
      traffic(`${seq} ${version}`, () => readTraffic(context, end)),
    ]);
    const checked_at = new Date().toISOString();
    return { isBehind, reply: document<Metrics>({ registry, ...calls, health: { checked_at, ...health } }) };
  });

  return async (_request: unknown, call: Call): Promise<Document> => {
    const { reply, isBehind } = await read();
    call.stale ||= isBehind;
    return reply;
  };
}

function untilChanged<Value>() {
  let last: { version: string; value: Value } | undefined;
  return async (version: string, read: () => Promise<Value>): Promise<Value> => {
    if (last?.version !== version) last = { version, value: await read() };
    return last.value;
  };
}

async function readCensus({ db, agents, mcpServers, settings }: InvocationContext) {
  const [[active = 0, degraded = 0, inactive = 0], [servers = 0], down] = await Promise.all([
    agents.count(['status', 'active'], ['status', 'degraded'], ['status', 'inactive']),
    mcpServers.count(['status', 'active']),
    db.query<{ name: string }>(DOWN),
  ]);
  return {
    registry: {
      name: settings.REGISTRY_NAME,
      version: VERSION,
      agents_total: active + degraded + inactive,
      agents_active: active,
      agents_degraded: degraded,
      agents_inactive: inactive,
      mcp_servers: servers,
    },
    health: {
      agents_up: active,
      agents_down: degraded + inactive,
      agents_down_list: down.map(({ name }) => name),
    },
  };
}

async function readTraffic(
  { db }: InvocationContext,
  end: number,
): Promise<Pick<Metrics, 'invocations' | 'top_agents'>> {
  const { day, week, month, latencies, top } = await readParts(db, {
    day: lastDay(HALL),
    week: totalsSince(HALL, end - 7 * DAY),
    month: totalsSince(HALL, end - 30 * DAY),
    latencies: latenciesOf(HALL),
    top: busiest,
  });
  return {
    invocations: {
      last_24h: day.calls,
      last_7d: week.calls,
      last_30d: month.calls,
      unauthenticated_24h: day.unauthenticated,
      success_rate_24h_pct: successRate(day),
      avg_latency_ms_24h: meanLatency(day),
      p50_latency_ms_24h: percentile(latencies, 50),
      p95_latency_ms_24h: percentile(latencies, 95),
      mode_breakdown: { sdk: day.reported || undefined, proxy: day.calls - day.reported || undefined },
    },
    top_agents: top.map((agent) => ({
      id: agent.scope,
      name: agent.name,
      invocations_24h: agent.calls,
      avg_latency_ms: meanLatency(agent),
      success_rate_pct: successRate(agent),
    })),
  };
}
