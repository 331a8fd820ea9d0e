import type { McpSnapshot } from '#lib/api/registry-feed';
import type { Kind } from '../store/collection.js';
import { describeServer, type McpRecord } from './record.js';
import { syncVersions } from './versions.js';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A tool may be any JSON. Usually it is a name, or an object with a name and a description. */
function describeTool(tool: unknown): McpSnapshot['tools'][number] {
  const { name = tool, description } = Object(tool);
  return { name: textOf(name), description: textOf(description) };
}

export const mcpKind: Kind<McpRecord> = {
  type: 'mcp',
  noun: 'MCP server',
  table: 'registry.mcp_servers',
  columns: { registry_name: ({ registry_name }) => registry_name },
  alsoWrite: syncVersions,

  filtersOf: ({ status, transport, category, owner_user_id }) =>
    Object.entries({
      state: 'listed',
      status,
      transport,
      owner: owner_user_id,
      ...(category && { category }),
    }),

  snapshotOf: (server): McpSnapshot => ({
    ...describeServer(server),
    config_url: server.config_url,
    package_url: server.package_url,
    tools: server.tools.map(describeTool).filter(({ name, description }) => name || description),
  }),
};
