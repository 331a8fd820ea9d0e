import { type AgentName, TurnReply, TurnRequest } from '#lib/api/connect';
import { RpcReply, RpcRequest } from '#lib/api/json-rpc';
import { CONNECT_AGENT_ID } from '#lib/api/registry-feed';
import { document } from '#lib/runtime/document';
import type { Runtime } from '#lib/runtime/service';
import { isJsonRpc, jsonRpc, openJsonRpc } from '../json-rpc.js';
import { jsonBody, type Route, route } from '../route.js';
import { anp2, registry, type Surface } from '../surfaces.js';
import { Card, greeterCard } from './card.js';
import type { Endpoint } from './endpoint.js';
import { versionOf } from './envelope.js';

const CONNECT = `/agents/${CONNECT_AGENT_ID}`;

export function a2aRoutes(runtime: Runtime): Route[] {
  let endpoint: Promise<Endpoint> | undefined;

  const rpcRoute = (agent: AgentName, surface: Surface, path: string, summary: string) =>
    route({
      surface,
      method: 'post',
      path,
      summary,
      auth: 'optional',
      body: jsonBody(RpcRequest),
      response: RpcReply,
      async handle(input) {
        endpoint ??= import('./endpoint.js').then(({ createEndpoint }) => createEndpoint(runtime));
        return (await endpoint)(agent, input);
      },
    });

  const cardRoute = (file: string) =>
    route({
      surface: anp2,
      method: 'get',
      path: `/.well-known/${file}`,
      prefixes: ['', '/api'],
      summary: "The A2A card of the hall's greeter",
      response: Card,
      async handle({ req, res }) {
        res.vary('A2A-Version');
        return document(greeterCard(runtime.settings, versionOf(req) === '1.0'));
      },
    });

  return [
    rpcRoute('greeter', openJsonRpc, '/a2a', "The hall's greeter, and paid tasks, over A2A 0.3 and 1.0"),
    cardRoute('agent-card.json'),
    cardRoute('agent.json'),

    {
      ...rpcRoute('connect', jsonRpc, `${CONNECT}/a2a`, 'Connect, over A2A 0.3 and 1.0'),
      prefixes: registry.prefixes,
    },
    {
      ...rpcRoute('connect', jsonRpc, `${CONNECT}/tasks`, 'Connect, for a body with `jsonrpc`'),
      prefixes: ['', '/v1'],
      when: (_req, body) => isJsonRpc(body),
    },
    route({
      surface: registry,
      method: 'post',
      path: `${CONNECT}/tasks`,
      summary: 'Take a turn with Connect, which registers and finds agents and MCP servers',
      auth: 'optional',
      body: jsonBody(TurnRequest),
      response: TurnReply,
      handle: ({ body, req, call }) =>
        runtime.services['connect-agent'].takeTurn(
          { agent: 'connect', body, callerId: req.get('X-Caller-ID') },
          call,
        ),
    }),
  ];
}
