import { IdParams, Ok } from '#lib/api/registry-fields';
import {
  CreatedMcpServer,
  McpServer,
  McpServerChanges,
  McpServers,
  McpServersQuery,
  NewMcpServer,
  ServerJson,
} from '#lib/api/registry-mcp';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry as surface } from '../surfaces.js';
import { numberedPage } from './paging.js';

const one = { surface, path: '/mcp/:id', params: IdParams };
const adding = { surface, method: 'post', auth: 'write', status: 201, response: CreatedMcpServer } as const;

export const mcpServerRoutes = ({ services: { registry } }: Runtime): Route[] => [
  route({
    surface,
    method: 'get',
    path: '/mcp',
    summary: 'MCP servers, newest first',
    auth: 'optional',
    query: McpServersQuery,
    response: McpServers,
    handle: ({ query, call }) =>
      numberedPage('servers', query, (range) => registry.listMcpServers({ ...query, ...range }, call)),
  }),
  route({
    ...adding,
    path: '/mcp',
    summary: 'Register an MCP server',
    body: jsonBody(NewMcpServer),
    handle: ({ body, call }) => registry.createMcpServer({ body }, call),
  }),
  route({
    ...adding,
    path: '/mcp/import',
    summary: 'Register an MCP server, or another version of one, from its server.json',
    body: jsonBody(ServerJson),
    handle: ({ body, call }) => registry.importMcpServer({ body }, call),
  }),
  route({
    ...one,
    method: 'get',
    summary: 'An MCP server',
    auth: 'optional',
    response: McpServer,
    handle: ({ params, call }) => registry.getMcpServer(params, call),
  }),
  route({
    ...one,
    method: 'put',
    summary: 'Change an MCP server that you own',
    auth: 'write',
    body: jsonBody(McpServerChanges),
    response: McpServer,
    handle: ({ params, body, call }) => registry.updateMcpServer({ ...params, body }, call),
  }),
  route({
    ...one,
    method: 'delete',
    summary: 'Make an MCP server that you own inactive',
    auth: 'write',
    response: Ok,
    handle: ({ params, call }) => registry.deleteMcpServer(params, call),
  }),
];
