// The registry's list and search, as the search service answers them.

import { z } from 'zod';
import { cursorParam } from './fields.js';
import { NetworkAgentRow } from './network.js';
import { Agent, AgentsQuery } from './registry-agents.js';
import { clamped, paging, pagingReply } from './registry-fields.js';
import { queryText, SearchResults } from './search.js';

/** How many rows a caller gets who asks for no page, as ANP2 clients do. */
export const UNPAGED_ROWS = 1000;

export const DirectoryQuery = AgentsQuery.extend({
  page: paging.page.unwrap().optional(),
  limit: paging.limit.unwrap().optional().describe('Without `page` or `limit`, up to 1,000 rows'),
  cursor: cursorParam,
});

const RegisteredRow = z.object({
  ...NetworkAgentRow.partial().shape,
  ...Agent.shape,
  agent_id: z.string().describe('The linked key, whose fields the row then has too; otherwise `id`'),
  source: z.literal('registry'),
});

const NetworkRow = NetworkAgentRow.extend({
  id: z.string(),
  description: z.string().nullable(),
  source: z.literal('network'),
});

export const Directory = z.object({
  agents: z.array(z.discriminatedUnion('source', [RegisteredRow, NetworkRow])),
  ...pagingReply,
});

export const AgentSearchQuery = AgentsQuery.pick({
  status: true,
  hosting: true,
  protocol: true,
  tag: true,
  capability: true,
}).extend({ q: queryText, limit: clamped(10, 50) });

export const AgentMatches = z.object({
  results: z.array(
    z.object({ agent: Agent, score: z.number().describe('1 / (1 + distance)'), distance: z.number() }),
  ),
  query: z.string(),
  mode: SearchResults.shape.mode,
});
