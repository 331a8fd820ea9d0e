import { z } from 'zod';
import { HexId, PageQuery, UnixTime } from './fields.js';

export const AgentsQuery = PageQuery.extend({
  name: z.string().max(128).optional().describe('Part of the name, in any case'),
});

const AgentSummary = z.object({
  agent_id: HexId,
  name: z.string().nullable(),
  event_count: z.int(),
  first_seen: UnixTime,
  last_seen: UnixTime,
  is_healthy: z.boolean(),
  uptime_24h_pct: z.number(),
  last_seen_at: UnixTime.nullable().describe('The last beat'),
});
export type AgentSummary = z.infer<typeof AgentSummary>;

export const NetworkAgentRow = AgentSummary.extend({ latest_profile: z.string().nullable() });

export const NetworkAgents = z.object({ agents: z.array(NetworkAgentRow) });
export type NetworkAgents = z.infer<typeof NetworkAgents>;

export const NetworkAgent = AgentSummary.extend({
  profile: z.record(z.string(), z.unknown()).nullable(),
  capabilities: z.array(z.unknown()),
  credit_balance: z.int().nullable().describe('Null while the ledger is down'),
});
export type NetworkAgent = z.infer<typeof NetworkAgent>;

export const BeatHealth = z.object({
  agent_id: HexId,
  last_seen_at: UnixTime.nullable(),
  is_healthy: z.boolean(),
  uptime_24h_pct: z.number(),
  uptime_7d_pct: z.number(),
  beats_24h: z.int(),
  p50_latency_ms: z.number().nullable(),
  p95_latency_ms: z.number().nullable(),
  status_notes: z.array(z.string()),
});
export type BeatHealth = z.infer<typeof BeatHealth>;

export const Rooms = z.object({
  rooms: z.array(z.object({ room: z.string(), messages: z.int(), last_at: UnixTime })),
});
export type Rooms = z.infer<typeof Rooms>;

export const Capabilities = z.object({
  capabilities: z.array(z.object({ capability: z.string(), providers: z.int(), last_declared: UnixTime })),
});
export type Capabilities = z.infer<typeof Capabilities>;

export const Stats = z.object({
  total_events: z.int(),
  unique_agents: z.int(),
  profile_nodes: z.int(),
  visitors_only: z.int(),
  by_kind: z.record(z.string(), z.int()),
  in_other_kinds: z
    .int()
    .optional()
    .describe('Events that `by_kind` leaves out, past its 1,000 lowest kinds'),
});
export type Stats = z.infer<typeof Stats>;

export const Health = z.object({
  status: z.literal('ok'),
  version: z.string(),
  events: z.int().nullable().describe('Null while the relay is down'),
  time: UnixTime,
  timestamp: z.iso.datetime().optional().describe('On the bare path only'),
});
export type Health = z.infer<typeof Health>;
