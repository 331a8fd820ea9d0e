import { z } from 'zod';
import { Term } from '#lib/api/registry-fields';
import {
  McpCatalogQuery,
  McpVersion,
  McpVersionQuery,
  McpVersions,
  McpVersionsQuery,
} from '#lib/api/registry-mcp';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { mcpRegistry as surface } from '../surfaces.js';

const ServerParams = z.object({ name: Term.describe('With its slash as %2F') });

/** The read half of the MCP Registry API, for editors. */
export const mcpRegistryRoutes = ({ services: { registry } }: Runtime): Route[] => [
  route({
    surface,
    method: 'get',
    path: '/servers',
    summary: 'Every version of every MCP server, by name',
    query: McpCatalogQuery,
    response: McpVersions,
    handle: ({ query: { updated_since, include_deleted = false, ...query }, call }) =>
      registry.listMcpVersions(
        { ...query, updatedSinceMs: updated_since, includeDeleted: include_deleted },
        call,
      ),
  }),
  route({
    surface,
    method: 'get',
    path: '/servers/:name/versions',
    summary: "An MCP server's versions",
    params: ServerParams,
    query: McpVersionsQuery,
    response: McpVersions,
    handle: ({ params, query: { include_deleted = false, ...query }, call }) =>
      registry.listMcpVersions({ ...params, ...query, includeDeleted: include_deleted }, call),
  }),
  route({
    surface,
    method: 'get',
    path: '/servers/:name/versions/:version',
    summary: 'One version of an MCP server',
    params: ServerParams.extend({ version: Term.describe('A version, or `latest`') }),
    query: McpVersionQuery,
    response: McpVersion,
    handle: ({ params, query: { include_deleted = false }, call }) =>
      registry.getMcpVersion({ ...params, includeDeleted: include_deleted }, call),
  }),
];
