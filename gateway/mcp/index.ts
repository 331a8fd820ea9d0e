import { RpcReply, RpcRequest } from '#lib/api/json-rpc';
import { document } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import { publicUrl } from '#lib/runtime/settings';
import { acceptsStream, isJsonRpc, jsonRpc, openJsonRpc } from '../json-rpc.js';
import { send } from '../respond.js';
import { jsonBody, type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';
import { Positioning, positioningOf } from './positioning.js';

export function mcpRoutes(runtime: Runtime): Route[] {
  const post = route({
    surface: openJsonRpc,
    method: 'post',
    path: '/mcp',
    prefixes: ['/api'],
    summary: "The hall's MCP server (Streamable HTTP, stateless)",
    body: jsonBody(RpcRequest),
    response: RpcReply,
    async handle({ req, res, body, call }) {
      const { answerMcp } = await import('./endpoint.js');
      const response = await answerMcp({ ...runtime, call }, req, body);
      send(res, call, response.status, await response.text());
      return undefined;
    },
  });
  const get = route({
    surface: openJsonRpc,
    method: 'get',
    path: '/mcp',
    prefixes: ['/api'],
    summary: 'Always 405: the MCP server keeps no stream open',
    status: 405,
    response: RpcReply,
    async handle({ res }) {
      res.set('Allow', 'POST');
      throw new Refusal(405, 'this MCP server takes POST only');
    },
  });
  // Bare /mcp is also the registry's directory of servers.
  const bare = { surface: jsonRpc, prefixes: [''] };

  return [
    post,
    get,
    { ...post, ...bare, when: (_req, body) => isJsonRpc(body) },
    // Only the first prefix is documented, and a plain GET of bare /mcp is no 405.
    { ...get, ...bare, prefixes: ['/api', ''], when: (req) => acceptsStream(req) && !req.accepts('json') },
    route({
      surface: anp2,
      method: 'get',
      path: '/.well-known/positioning.json',
      prefixes: ['', '/api'],
      summary: 'What the hall does, beside neighbouring protocols',
      response: Positioning,
      handle: async () => document(positioningOf(publicUrl(runtime.settings))),
    }),
  ];
}
