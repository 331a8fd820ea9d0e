import { z } from 'zod';
import { cursorParam, limitParam } from './fields.js';
import { Health, StoredTime } from './registry-feed.js';

const CheckStatus = Health.exclude(['unknown']);
export type CheckStatus = z.infer<typeof CheckStatus>;

const Check = z
  .object({
    id: z.uuid(),
    status: CheckStatus,
    latency_ms: z.int(),
    error_msg: z.string().nullable(),
    checked_at: StoredTime,
  })
  .meta({ id: 'HealthCheck' });
export type Check = z.infer<typeof Check>;

export const AgentHealth = z
  .object({
    agent_id: z.string(),
    name: z.string(),
    state: Health.describe('`down` only once re-checks have confirmed a failure'),
    not_checked: z.string().nullable().describe('Why the agent is not being checked, if it is not'),
    uptime_pct: z.number().nullable().describe('The share of checks that were `up`, over 24 hours'),
    total_checks: z.int().describe('In the last 24 hours'),
    last_seen: StoredTime.nullable().describe('The latest check that did not fail'),
    checks: z.array(Check).describe('Newest first'),
  })
  .meta({ id: 'AgentHealth' });
export type AgentHealth = z.infer<typeof AgentHealth>;

export const FleetHealthQuery = z.object({
  state: Health.optional(),
  limit: limitParam(100, 200),
  cursor: cursorParam,
});

export const FleetHealth = z.object({
  agents: z.array(AgentHealth).describe('In id order, each with its last 24 checks'),
  next_cursor: z.string().nullable(),
});
export type FleetHealth = z.infer<typeof FleetHealth>;
