import type { AgentMetrics, Timeseries } from '#lib/api/metrics';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { TimeseriesRequest } from '#proto/registry/v1/invocations';
import { statusOf } from '../agents/record.js';
import type { InvocationContext } from './context.js';
import {
  errorsOf,
  hourText,
  lastDay,
  latenciesOf,
  meanLatency,
  percentile,
  readParts,
  seriesSince,
  successRate,
  totalsSince,
} from './figures.js';
import { DAY, HALL, HOUR } from './rollups.js';

export async function getAgentMetrics(
  { db, agents, present }: InvocationContext,
  { id }: Ref,
  call: Call,
): Promise<Document> {
  const [agent, { end, isBehind }] = await Promise.all([agents.get(id), present()]);
  call.stale ||= isBehind;
  const { day, week, hours, latencies } = await readParts(db, {
    day: lastDay(id),
    week: totalsSince(id, end - 7 * DAY),
    hours: seriesSince(id, end - DAY),
    latencies: latenciesOf(id),
  });
  return document<Omit<AgentMetrics, 'health'>>({
    id,
    name: agent.name,
    status: statusOf(agent),
    invocations: {
      last_24h: day.calls,
      last_7d: week.calls,
      successes_24h: day.successes,
      errors_24h: errorsOf(day),
      timeouts_24h: day.timeouts,
      unauthenticated_24h: day.unauthenticated,
      success_rate_pct: successRate(day),
      success_rate_7d_pct: successRate(week),
      avg_latency_ms: meanLatency(day),
      p50_latency_ms: percentile(latencies, 50),
      p95_latency_ms: percentile(latencies, 95),
      p99_latency_ms: percentile(latencies, 99),
      hourly_last_24h: hours.map((bucket) => ({
        hour: hourText(bucket.hour),
        total: bucket.calls,
        successes: bucket.successes,
        avg_latency: meanLatency(bucket),
      })),
    },
  });
}

export async function getTimeseries(
  { db, agents, present }: InvocationContext,
  { hours, agentId }: TimeseriesRequest,
): Promise<Document> {
  const [{ end }, isKnown] = await Promise.all([present(), agentId === undefined || agents.find(agentId)]);
  const { buckets } = isKnown
    ? await readParts(db, { buckets: seriesSince(agentId ?? HALL, end - hours * HOUR) })
    : { buckets: [] };
  const series = buckets.map((bucket) => ({
    hour: hourText(bucket.hour),
    total: bucket.calls,
    successes: bucket.successes,
    errors: errorsOf(bucket),
    timeouts: bucket.timeouts,
    avg_latency_ms: meanLatency(bucket),
  }));
  return document<Timeseries>({ hours, agent_id: agentId ?? null, series });
}
