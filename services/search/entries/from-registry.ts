import type { AgentSnapshot, McpSnapshot } from '#lib/api/registry-feed';
import { spaceOut } from '../ranking/terms.js';
import { bounded, hostsOf, keyOf, label } from './entry.js';
import type { Source } from './link.js';

export function agentSource(agent: AgentSnapshot): Source {
  const { id, name, description, skills, health, lifecycle } = agent;
  const key = keyOf('agent', id);
  if (lifecycle === 'deleted') return { key, entry: null };
  const entry = bounded({
    type: 'agent',
    id,
    name,
    aliases: [id],
    description,
    capabilities: agent.capabilities,
    tags: [...agent.tags, ...skills.flatMap(({ tags }) => tags)],
    details: skills
      .flatMap((skill) => [spaceOut(skill.name), skill.description, ...skill.examples])
      .join('\n'),
    sources: [agent.provider, ...hostsOf([agent.endpoint_url, agent.source_url])],
    health,
    labels: [
      label('lifecycle', lifecycle),
      label('status', agent.status),
      label('hosting', agent.hosting),
      ...skills.map((skill) => label('capability', skill.id)),
      ...agent.protocols.map((protocol) => label('protocol', protocol)),
    ],
  });
  // A deactivated agent is not for hire, so its key stands on its own.
  const agentKey = lifecycle === 'active' && agent.agent_key;
  return { key, entry, partner: agentKey ? keyOf('network', agentKey) : undefined };
}

export function mcpSource(server: McpSnapshot): Source {
  const { id, name, description, tools } = server;
  const key = keyOf('mcp', id);
  if (server.status !== 'active') return { key, entry: null };
  const entry = bounded({
    type: 'mcp',
    id,
    name,
    aliases: [id, server.registry_name],
    description,
    capabilities: tools.map((tool) => tool.name),
    tags: server.category ? [server.category] : [],
    details: tools.map((tool) => tool.description).join('\n'),
    sources: [server.author ?? '', ...hostsOf([server.config_url, server.package_url])],
    health: 'unknown',
    labels: [],
  });
  return { key, entry };
}
