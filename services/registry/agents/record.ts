import type { AgentSnapshot, AgentStatus, Health, Lifecycle } from '#lib/api/registry-feed';
import type { Security } from '../cards/security.js';
import { createdAt, type Entry, type Kind } from '../store/collection.js';

export interface AgentInterface {
  url: string;
  /** JSONRPC, HTTP+JSON, GRPC or one of the agent's own. */
  protocolBinding: string;
  /** Major.Minor. */
  protocolVersion: string;
  tenant?: string | undefined;
}

export type Skill = AgentSnapshot['skills'][number] & {
  inputModes?: string[] | undefined;
  outputModes?: string[] | undefined;
};

/** What an imported card says beyond the fields that any agent has. */
export interface ImportedCard {
  interfaces: AgentInterface[];
  skills: Skill[];
  capabilities: { streaming?: boolean; pushNotifications?: boolean; extendedAgentCard?: boolean };
  security: Security;
  /** The members that our card repeats as they are, such as `iconUrl` and `defaultInputModes`. */
  members: Record<string, unknown>;
  providerUrl: string | undefined;
  /** Whether a signature covered the endpoint when the card was read. */
  signature: 'unsigned' | 'verified' | 'unverified';
}

export interface AgentRecord extends Entry {
  name: string;
  description: string;
  provider: string;
  version: string;
  protocols: string[];
  capabilities: string[];
  tags: string[];
  hosting: 'referenced' | 'hosted';
  endpoint_url: string | null;
  auth_type: 'none' | 'apikey' | 'oauth';
  auth_header: string | null;
  health_url: string | null;
  health_expected_status: number | null;
  proxy_enabled: boolean;
  proxy_timeout_ms: number;
  /** Who may call through the proxy: anyone, the holder of any token, or the owner. */
  proxy_access: 'public' | 'token' | 'owner';
  /** Origins that an admin typed: the outbound client's `grants`. */
  grants: string[];
  lifecycle: Lifecycle;
  health: Health;
  /** An agent.down has had no agent.up yet. It outlasts a reset of `health`. */
  is_reported_down: boolean;
  is_builtin: boolean;
  agent_key: string | null;
  source_url: string | null;
  card: ImportedCard | null;
  updated_at: string;
}

export function statusOf({ lifecycle, health }: AgentRecord): AgentStatus {
  if (lifecycle !== 'active' || health === 'down') return 'inactive';
  return health === 'degraded' ? 'degraded' : 'active';
}

/** The fields that are the same in the feed and in a reply. */
export function describeAgent(agent: AgentRecord) {
  const { id, name, description, provider, version, protocols, capabilities, tags, hosting } = agent;
  const { health_expected_status, lifecycle, health, agent_key } = agent;
  return {
    ...{ id, name, description, provider, version, protocols, capabilities, tags, hosting },
    ...{ health_expected_status, lifecycle, health, agent_key },
    status: statusOf(agent),
    created_at: createdAt(agent),
  };
}

/** A deleted agent is found only by asking for the deleted, so it is in no other list or count. */
export const filterName = (name: string, isDeleted: boolean): string =>
  isDeleted ? `deleted.${name}` : name;

export const agentKind: Kind<AgentRecord> = {
  type: 'agent',
  noun: 'agent',
  table: 'registry.agents',
  columns: {
    name: ({ name }) => name,
    lifecycle: ({ lifecycle }) => lifecycle,
    health: ({ health }) => health,
    status: statusOf,
  },

  filtersOf: (agent) =>
    Object.entries({
      state: ['listed'],
      status: [statusOf(agent)],
      hosting: [agent.hosting],
      owner: [agent.owner_user_id],
      protocol: agent.protocols,
      tag: agent.tags,
      capability: agent.capabilities,
    }).flatMap(([name, values]) =>
      values.map((value): [string, string] => [filterName(name, agent.lifecycle === 'deleted'), value]),
    ),

  snapshotOf(agent): AgentSnapshot {
    const { endpoint_url, health_url, grants, is_builtin, source_url, card } = agent;
    const skills = card?.skills ?? [];
    return { ...describeAgent(agent), endpoint_url, health_url, grants, is_builtin, source_url, skills };
  },
};
