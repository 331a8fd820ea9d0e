import { AgentMatches, AgentSearchQuery, Directory, DirectoryQuery, UNPAGED_ROWS } from '#lib/api/directory';
import { paging } from '#lib/api/registry-fields';
import { SearchQuery, SearchResults, searchRequestOf, searchResultsOf } from '#lib/api/search';
import { document } from '#lib/runtime/document';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';
import { discoveryRoutes } from './discovery.js';

const DEFAULT_PAGE_ROWS = paging.limit.parse(undefined);

export function directoryRoutes(runtime: Runtime): Route[] {
  const { search } = runtime.services;
  return [
    route({
      surface: registry,
      method: 'get',
      path: '/search',
      summary: 'Find agents and MCP servers by meaning, words or name',
      query: SearchQuery,
      response: SearchResults,
      handle: async ({ query, call }) =>
        document(searchResultsOf(await search.search(searchRequestOf(query), call))),
    }),
    route({
      surface: registry,
      method: 'get',
      path: '/agents/search',
      summary: 'Find registered agents, with their whole records',
      auth: 'optional',
      query: AgentSearchQuery,
      response: AgentMatches,
      handle: ({ query, call }) => search.searchAgents(query, call),
    }),
    route({
      surface: registry,
      prefixes: [''],
      method: 'get',
      path: '/agents',
      summary: 'The whole directory: registered agents, then network agents',
      auth: 'optional',
      query: DirectoryQuery,
      response: Directory,
      handle({ query: { page, limit = page ? DEFAULT_PAGE_ROWS : UNPAGED_ROWS, cursor, ...filters }, call }) {
        const offset = ((page ?? 1) - 1) * limit;
        return search.listDirectory({ list: { ...filters, offset, limit }, cursor }, call);
      },
    }),
    ...discoveryRoutes(runtime),
  ];
}
