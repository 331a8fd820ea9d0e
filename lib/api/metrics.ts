import { z } from 'zod';

/** The longest window: 30 days. */
export const MAX_HOURS = 720;

const Count = z.int();
const Rate = z.number().nullable().describe('A percentage, to one decimal');
const Latency = z.int().nullable();
const Hour = z.string().describe('The start of the hour, as YYYY-MM-DDTHH:00:00Z');
const Unauthenticated = Count.describe('How many of `last_24h` are reports that came without a token');

export const Metrics = z
  .object({
    registry: z.object({
      name: z.string(),
      version: z.string(),
      agents_total: Count,
      agents_active: Count,
      agents_degraded: Count,
      agents_inactive: Count,
      mcp_servers: Count,
    }),
    invocations: z.object({
      last_24h: Count,
      last_7d: Count,
      last_30d: Count,
      unauthenticated_24h: Unauthenticated,
      success_rate_24h_pct: Rate,
      avg_latency_ms_24h: Latency,
      p50_latency_ms_24h: Latency,
      p95_latency_ms_24h: Latency,
      mode_breakdown: z.object({ sdk: Count.optional(), proxy: Count.optional() }),
    }),
    top_agents: z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        invocations_24h: Count,
        avg_latency_ms: Latency,
        success_rate_pct: Rate,
      }),
    ),
    health: z.object({
      checked_at: z.string(),
      agents_up: Count,
      agents_down: Count,
      agents_down_list: z.array(z.string()).describe('Up to 100 names; `agents_down` counts them all'),
    }),
  })
  .meta({ id: 'Metrics' });
export type Metrics = z.infer<typeof Metrics>;

export const AgentMetrics = z
  .object({
    id: z.string(),
    name: z.string(),
    status: z.string(),
    invocations: z.object({
      last_24h: Count,
      last_7d: Count,
      successes_24h: Count,
      errors_24h: Count,
      timeouts_24h: Count,
      unauthenticated_24h: Unauthenticated,
      success_rate_pct: Rate,
      success_rate_7d_pct: Rate,
      avg_latency_ms: Latency,
      p50_latency_ms: Latency,
      p95_latency_ms: Latency,
      p99_latency_ms: Latency,
      hourly_last_24h: z.array(
        z.object({ hour: Hour, total: Count, successes: Count, avg_latency: Latency }),
      ),
    }),
    health: z
      .object({
        uptime_pct_24h: z.number().nullable(),
        last_status: z.string().nullable(),
        last_latency_ms: Latency,
        last_checked_at: z.string().nullable(),
      })
      .describe('All null before the first check, and while the health checker is down'),
  })
  .meta({ id: 'AgentMetrics' });
export type AgentMetrics = z.infer<typeof AgentMetrics>;

export const Timeseries = z.object({
  hours: z.int(),
  agent_id: z.string().nullable(),
  series: z.array(
    z.object({
      hour: Hour,
      total: Count,
      successes: Count,
      errors: Count,
      timeouts: Count,
      avg_latency_ms: Latency,
    }),
  ),
});
export type Timeseries = z.infer<typeof Timeseries>;
