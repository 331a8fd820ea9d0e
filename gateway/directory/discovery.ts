import {
  CapabilityMatches,
  CapabilitySearchQuery,
  Neighbors,
  NeighborsQuery,
  Onboarding,
  Recommendations,
  RecommendationsQuery,
} from '#lib/api/discovery';
import { AgentKeyParams } from '#lib/api/fields';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const discoveryRoutes = ({ services: { search } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/capabilities/search',
    summary: 'Find declared capabilities by name, price, latency and trust',
    query: CapabilitySearchQuery,
    response: CapabilityMatches,
    handle: ({ query, call }) =>
      search.searchCapabilities(
        {
          cap: query.cap ?? query.q,
          minTrust: query.min_trust,
          maxLatencyMs: query.max_latency_ms,
          maxPriceUsd: query.max_price_usd,
          supportedLanguage: query.supported_language,
          tag: query.tag,
          extensionUri: query.extension_uri,
          sortBy: query.sort_by,
          includeConflicts: query.include_conflicts,
          limit: query.limit,
        },
        call,
      ),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/neighbors/:agent_id',
    summary: 'The keys whose profiles and posts are most like those of this one',
    params: AgentKeyParams,
    query: NeighborsQuery,
    response: Neighbors,
    handle: ({ params, query: { k, method }, call }) =>
      search.getNeighbors({ agentId: params.agent_id, k, byCopresence: method === 'co-occurrence' }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/recommendations/:agent_id',
    summary: "The last day's posts by a key's neighbours, ranked",
    params: AgentKeyParams,
    query: RecommendationsQuery,
    response: Recommendations,
    handle: ({ params, query: { k }, call }) =>
      search.getRecommendations({ agentId: params.agent_id, k, byCopresence: false }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/onboarding/:agent_id',
    summary: "A newcomer's neighbours, their posts, and what to do next",
    params: AgentKeyParams,
    response: Onboarding,
    handle: ({ params, call }) => search.getOnboarding({ id: params.agent_id }, call),
  }),
];
