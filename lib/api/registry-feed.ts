// The entries of the registry's feed. An `agent` or `mcp` entry is the whole record after a change.
// Their strings hold no NUL or lone surrogate. URLs are unmasked, so they are not for showing.

import { z } from 'zod';

export const StoredTime = z.string().describe('UTC, as YYYY-MM-DD HH:MM:SS');

export const storedTime = (ms: number): string => new Date(ms).toISOString().slice(0, 19).replace('T', ' ');

/** What the owner wants. Only an active agent is probed, and a deleted one is in no list. */
export const Lifecycle = z.enum(['active', 'deactivated', 'deleted']);
export type Lifecycle = z.infer<typeof Lifecycle>;

/** What probes found. It goes back to `unknown` when the probed URL changes or the owner sets `status: "active"`. */
export const Health = z.enum(['unknown', 'up', 'degraded', 'down']);
export type Health = z.infer<typeof Health>;

/** Derived from the two above. */
export const AgentStatus = z.enum(['active', 'degraded', 'inactive']);
export type AgentStatus = z.infer<typeof AgentStatus>;

export const CONNECT_AGENT_ID = 'agennect-connect';

export const AgentSnapshot = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  provider: z.string(),
  version: z.string(),
  protocols: z.array(z.string()),
  capabilities: z.array(z.string()),
  tags: z.array(z.string()),
  /** Those of its imported card. A typed agent has only capabilities. */
  skills: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      description: z.string(),
      tags: z.array(z.string()),
      examples: z.array(z.string()),
    }),
  ),
  hosting: z.enum(['referenced', 'hosted']),
  endpoint_url: z.string().nullable(),
  /** Probed in place of the endpoint. */
  health_url: z.string().nullable(),
  health_expected_status: z.int().nullable(),
  /** Origins that an admin typed: the outbound client's `grants`. */
  grants: z.array(z.string()),
  lifecycle: Lifecycle,
  health: Health,
  status: AgentStatus,
  is_builtin: z.boolean(),
  /** The network key that the record names as its own. */
  agent_key: z.string().nullable(),
  /** Where its card was fetched from. */
  source_url: z.string().nullable(),
  created_at: StoredTime,
});
export type AgentSnapshot = z.infer<typeof AgentSnapshot>;

export const McpSnapshot = z.object({
  id: z.string(),
  name: z.string(),
  /** Its name in the MCP Registry API, such as `com.example/weather`. */
  registry_name: z.string(),
  description: z.string(),
  transport: z.enum(['stdio', 'http', 'sse']),
  category: z.string().nullable(),
  author: z.string().nullable(),
  config_url: z.string().nullable(),
  package_url: z.string().nullable(),
  tools: z.array(z.object({ name: z.string(), description: z.string() })),
  /** A deleted server is inactive. */
  status: z.enum(['active', 'inactive']),
  created_at: StoredTime,
});
export type McpSnapshot = z.infer<typeof McpSnapshot>;

export const REGISTRY_ACTIONS = [
  'agent.create',
  'agent.update',
  'agent.delete',
  'agent.down',
  'agent.up',
  'mcp.create',
  'mcp.update',
  'mcp.delete',
  'token.create',
  'token.revoke',
  'user.login',
  'user.logout',
  'user.update',
] as const;

const Fields = z.record(z.string(), z.unknown()).nullable();

/** A row of the audit log. The actor is null when the hall itself acted. */
export const AuditEvent = z
  .object({
    id: z.uuid(),
    actor_token_id: z.string().nullable(),
    actor_name: z.string().nullable(),
    action: z.string(),
    target_type: z.string(),
    target_id: z.string(),
    ip: z.string().nullable(),
    created_at: StoredTime,
    before: Fields,
    after: Fields,
  })
  .meta({ id: 'AuditEvent' });
export type AuditEvent = z.infer<typeof AuditEvent>;

/** Each entry's JSON, by its type. */
export interface RegistryFeed {
  agent: AgentSnapshot;
  mcp: McpSnapshot;
  event: AuditEvent;
}
