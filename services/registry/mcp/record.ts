import type { McpSnapshot } from '#lib/api/registry-feed';
import { createdAt } from '../agents/record.js';
import type { Entry, Kind } from '../store/collection.js';

export interface McpRecord extends Entry, Omit<McpSnapshot, 'tools' | 'created_at'> {
  tools: unknown[];
  /** The latest version of an imported server. One that was typed in has none. */
  version: string | null;
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** A tool may be any JSON. Usually it is a name, or an object with a name and a description. */
function describeTool(tool: unknown): McpSnapshot['tools'][number] {
  const { name = tool, description } = Object(tool);
  return { name: textOf(name), description: textOf(description) };
}

export function describeServer(server: McpRecord) {
  const { id, name, registry_name, description, transport, category, author, status } = server;
  return {
    id,
    name,
    registry_name,
    description,
    transport,
    category,
    author,
    status,
    created_at: createdAt(server),
  };
}

export const mcpKind: Kind<McpRecord> = {
  type: 'mcp',
  noun: 'MCP server',
  table: 'registry.mcp_servers',
  columns: { registry_name: ({ registry_name }) => registry_name },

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
