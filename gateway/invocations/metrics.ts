import { z } from 'zod';
import { AgentMetrics, MAX_HOURS, Metrics, Timeseries } from '#lib/api/metrics';
import { clamped, IdParams } from '#lib/api/registry-fields';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';

export const metricsRoutes = ({ services }: Runtime): Route[] => [
  route({
    surface: registry,
    method: 'get',
    path: '/metrics',
    summary: "The hall's agents, calls and health at a glance",
    response: Metrics,
    handle: ({ call }) => services.registry.getMetrics({}, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/metrics/agents/:id',
    summary: "An agent's calls and health",
    params: IdParams,
    response: AgentMetrics,
    async handle({ params, call }) {
      const [{ json }, checks] = await Promise.all([
        services.registry.getAgentMetrics(params, call),
        orStale(services['health-checker'].getSummary(params, call), call),
      ]);
      const health = {
        uptime_pct_24h: checks?.uptimePct ?? null,
        last_status: checks?.lastStatus ?? null,
        last_latency_ms: checks?.lastLatencyMs ?? null,
        last_checked_at: checks?.lastCheckedAt ?? null,
      };
      return document<AgentMetrics>({ ...JSON.parse(json), health });
    },
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/metrics/timeseries',
    summary: 'Calls by the hour, for the hall or for one agent',
    query: z.object({ hours: clamped(24, MAX_HOURS), agent_id: z.string().optional() }),
    response: Timeseries,
    handle: ({ query, call }) =>
      services.registry.getTimeseries({ hours: query.hours, agentId: query.agent_id }, call),
  }),
];
