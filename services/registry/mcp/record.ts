import type { McpSnapshot } from '#lib/api/registry-feed';
import type { McpServer } from '#lib/api/registry-mcp';
import { createdAt, type Entry } from '../store/collection.js';
import type { UrlView } from '../store/show.js';

export interface McpRecord extends Entry, Omit<McpSnapshot, 'tools' | 'created_at'> {
  tools: unknown[];
  /** The latest version of an imported server. One that was typed in has none. */
  version: string | null;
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

export function viewOf(server: McpRecord, show: UrlView): McpServer {
  const { version, tools, owner_user_id } = server;
  const urls = { config_url: show(server.config_url), package_url: show(server.package_url) };
  return { ...describeServer(server), ...urls, version, tools, owner_user_id };
}
