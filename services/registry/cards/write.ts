import type { AgentCard } from '#lib/api/registry-agents';
import { publicUrl, type Settings } from '#lib/runtime/settings';
import type { AgentInterface, AgentRecord, Skill } from '../agents/record.js';
import { withoutQuery } from '../store/show.js';
import { endpointOf, skillLabel } from './read.js';
import { allOf, apiKeyIn, bearer, type Security, writeSecurity } from './security.js';

const INPUT_MODES = ['text/plain', 'application/json'];
const OUTPUT_MODES = ['application/json'];

/** What is assumed of an endpoint that came without a card. */
const BOTH_VERSIONS = ['1.0', '0.3'].map((protocolVersion) => ({
  protocolBinding: 'JSONRPC',
  protocolVersion,
}));

export const cardUrl = (settings: Settings, id: string): string =>
  `${publicUrl(settings)}/agents/${id}/.well-known/agent.json`;

/** One card for clients of A2A 0.2, 0.3 and 1.0. Only its security cannot be written for all at once. */
export function writeCard(agent: AgentRecord, settings: Settings, isV1 = false): AgentCard {
  const { id, name, description, version, protocols, provider, card } = agent;
  const hall = publicUrl(settings);
  const isProxied = agent.proxy_enabled || agent.is_builtin;
  const interfaces = interfacesOf(agent, `${hall}/agents/${id}/a2a`);
  const older = interfaces.filter(({ protocolVersion }) => protocolVersion.startsWith('0.'));
  const [preferred] = [...older, ...interfaces] as [AgentInterface];
  // An extended card would come from the agent, and name its own address.
  const extendedAgentCard = (card?.capabilities.extendedAgentCard && !isProxied) || undefined;
  return {
    schema_version: '0.2',
    id,
    name,
    description,
    version,
    provider: { name: provider, organization: provider, url: card?.providerUrl ?? hall },
    url: preferred.url,
    protocols,
    protocolVersion: '0.3.0',
    preferredTransport: preferred.protocolBinding,
    additionalInterfaces:
      older.length > 1
        ? older.map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }))
        : undefined,
    supportedInterfaces: interfaces.map((given) => ({ ...given })),
    capabilities: {
      streaming: isProxied,
      pushNotifications: false,
      stateTransitionHistory: false,
      ...card?.capabilities,
      extendedAgentCard,
    },
    supportsAuthenticatedExtendedCard: extendedAgentCard,
    authentication: { schemes: [agent.auth_type] },
    ...writeSecurity(isProxied ? proxySecurity(agent, settings) : ownSecurity(agent), isV1),
    defaultInputModes: INPUT_MODES,
    defaultOutputModes: OUTPUT_MODES,
    ...card?.members,
    skills: skillsOf(agent),
  };
}

/** Never empty. With no address of its own, an agent gets the hall's, which explains why it cannot be called. */
function interfacesOf({ card, endpoint_url, proxy_enabled }: AgentRecord, hallUrl: string): AgentInterface[] {
  const listed = card?.interfaces ?? [];
  const listedEndpoint = endpointOf(listed);
  if (card && !proxy_enabled && endpoint_url === listedEndpoint) return listed;
  // A query that the owner typed may be a key, and a card is public.
  const url = proxy_enabled || !endpoint_url ? hallUrl : withoutQuery(endpoint_url);
  const spoken = listed.filter(
    ({ url, protocolBinding }) => url === listedEndpoint && protocolBinding === 'JSONRPC',
  );
  return (spoken.length > 0 ? spoken : BOTH_VERSIONS).map((given) => ({ ...given, url }));
}

function proxySecurity({ auth_type, proxy_access }: AgentRecord, { PRIVATE }: Settings): Security {
  return allOf({
    ...((PRIVATE || proxy_access !== 'public') && { hall: bearer('A token of this hall') }),
    ...(auth_type !== 'none' && { agent: apiKeyIn('X-Agent-Auth', "The agent's own key or token") }),
  });
}

function ownSecurity({ card, auth_type, auth_header }: AgentRecord): Security {
  if (card && Object.keys(card.security.schemes).length > 0) return card.security;
  if (auth_type === 'none') return allOf({});
  return allOf({ [auth_type]: auth_type === 'apikey' ? apiKeyIn(auth_header ?? 'X-API-Key') : bearer() });
}

/** The imported skills, and one for each other capability. */
function skillsOf({
  name,
  capabilities,
  card,
}: AgentRecord): (Omit<Skill, 'examples'> & Record<string, unknown>)[] {
  const imported = card?.skills ?? [];
  const covered = new Set(imported.map(skillLabel));
  const typed = capabilities
    .filter((capability) => !covered.has(capability))
    .map((capability) => ({
      id: capability.toLowerCase().replace(/\s+/g, '_'),
      name: capability,
      description: `${name} capability: ${capability}`,
      tags: [capability],
      inputModes: INPUT_MODES,
      outputModes: OUTPUT_MODES,
    }));
  return [...imported, ...typed];
}
