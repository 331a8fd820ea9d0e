import type { Agent } from '#lib/api/registry-agents';
import type { Settings } from '#lib/runtime/settings';
import { endpointOf } from '../cards/read.js';
import { writeCard } from '../cards/write.js';
import type { UrlView } from '../store/show.js';
import { type AgentRecord, describeAgent } from './record.js';

/** Whether its imported card, which anyone may read, gives this endpoint. */
const isPublished = ({ card, endpoint_url }: AgentRecord): boolean =>
  card?.interfaces.some(({ url }) => url === endpoint_url) ?? false;

export function fieldsOf(agent: AgentRecord, show: UrlView): Omit<Agent, 'agent_card'> {
  const { auth_type, auth_header, proxy_timeout_ms, proxy_access, updated_at, owner_user_id } = agent;
  const isVouchedFor =
    agent.card?.signature !== 'verified' || agent.endpoint_url === endpointOf(agent.card.interfaces);
  return {
    ...describeAgent(agent),
    ...{ auth_type, auth_header, proxy_timeout_ms, proxy_access, updated_at, owner_user_id },
    endpoint_url: isPublished(agent) ? agent.endpoint_url : show(agent.endpoint_url),
    health_url: show(agent.health_url),
    source_url: show(agent.source_url),
    card_signature: isVouchedFor ? (agent.card?.signature ?? null) : 'unverified',
    proxy_enabled: agent.proxy_enabled ? 1 : 0,
    is_builtin: agent.is_builtin ? 1 : 0,
  };
}

export function viewOf(agent: AgentRecord, show: UrlView, settings: Settings): Agent {
  const hasCard = !agent.is_builtin && agent.lifecycle !== 'deleted';
  return {
    ...fieldsOf(agent, show),
    agent_card: hasCard ? JSON.stringify(writeCard(agent, settings)) : null,
  };
}
