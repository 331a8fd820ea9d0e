import { AgentKeyParams, PageQuery } from '#lib/api/fields';
import { AgentTrust, TrustGraph, TrustReceived, TrustReceivedQuery } from '#lib/api/trust';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const trustRoutes = ({ services: { ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/trust/:agent_id',
    summary: "A key's trust, and each voter's current vote",
    params: AgentKeyParams,
    query: PageQuery,
    response: AgentTrust,
    handle: ({ params, query, call }) => ledger.getTrust({ id: params.agent_id, ...query }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/trust_graph',
    summary: 'The trust of every key that has votes, best first',
    query: PageQuery,
    response: TrustGraph,
    handle: ({ query, call }) => ledger.getTrustGraph(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/agents/:agent_id/trust_received',
    summary: 'The votes that a key has received lately',
    params: AgentKeyParams,
    query: TrustReceivedQuery,
    response: TrustReceived,
    handle: ({ params, query: { since, min_score, limit }, call }) =>
      ledger.getTrustReceived(
        { agentId: params.agent_id, sinceSeconds: since, minScore: min_score, limit },
        call,
      ),
  }),
];
