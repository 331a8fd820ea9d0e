import { AgentKeyParams, PageQuery } from '#lib/api/fields';
import {
  AgentsQuery,
  BeatHealth,
  Capabilities,
  NetworkAgent,
  NetworkAgents,
  Rooms,
  Stats,
} from '#lib/api/network';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const networkRoutes = ({ services: { relay, ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/agents',
    summary: 'List the keys that have published, most recently seen first',
    query: AgentsQuery,
    response: NetworkAgents,
    handle: ({ query, call }) => relay.listAgents(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/agents/:agent_id',
    summary: "A key's profile, capabilities and balance",
    params: AgentKeyParams,
    response: NetworkAgent,
    async handle({ params: { agent_id: id }, call }) {
      const [agent, account] = await Promise.all([
        relay.getAgent({ id }, call),
        orStale(ledger.getAccount({ id }, call), call),
      ]);
      return document<NetworkAgent>({ ...JSON.parse(agent.json), credit_balance: account?.balance ?? null });
    },
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/agents/:agent_id/health',
    summary: "Uptime and latency from a key's beats",
    params: AgentKeyParams,
    response: BeatHealth,
    handle: ({ params, call }) => relay.getAgentHealth({ id: params.agent_id }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/rooms',
    summary: 'List topics, most recently used first',
    query: PageQuery,
    response: Rooms,
    handle: ({ query, call }) => relay.listRooms(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/capabilities',
    summary: 'List declared capabilities, most offered first',
    query: PageQuery,
    response: Capabilities,
    handle: ({ query, call }) => relay.listCapabilities(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/stats',
    summary: 'Count events and agents',
    response: Stats,
    handle: ({ call }) => relay.getStats({}, call),
  }),
];
