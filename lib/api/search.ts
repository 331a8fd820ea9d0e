import { z } from 'zod';
import type { SearchReply, SearchRequest } from '#proto/search/v1/search';
import { commaList, HexId, limitParam, numeric } from './fields.js';

export const MAX_QUERY_CHARS = 2000;
export const MAX_RESULTS = 100;

export const EntryType = z.enum(['agent', 'network', 'mcp']);
export type EntryType = z.infer<typeof EntryType>;

export const EntryHealth = z.enum(['up', 'degraded', 'down', 'unknown']);
export type EntryHealth = z.infer<typeof EntryHealth>;

export const queryText = z
  .string()
  .trim()
  .min(1)
  .max(MAX_QUERY_CHARS)
  .describe('Words, a sentence or a name');

export const SearchQuery = z.object({
  q: queryText,
  type: commaList(EntryType, 3).optional().describe('One or more of these, with commas between'),
  capability: z.string().optional().describe('A capability or tool, or a dotted prefix of one, in any case'),
  tag: z.string().optional().describe('A whole tag, in any case'),
  healthy: z.stringbool().optional().describe('Whether `health` is `up`'),
  min_trust: numeric(z.number()).optional(),
  min_tasks: numeric(z.int().min(0)).optional().describe('Verified tasks as a provider'),
  limit: limitParam(10, MAX_RESULTS),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const SearchResult = z.object({
  type: EntryType,
  id: z.string(),
  name: z.string(),
  description: z.string(),
  score: z.number().describe('From 0 to 1. It orders the results of one query'),
  health: EntryHealth,
  standing: z
    .object({ trust: z.number(), verified_tasks: z.int() })
    .nullable()
    .describe('Null without a key, and while the ledger is down'),
  agent_key: HexId.nullable().describe("A network agent's key, or the one linked to a registered agent"),
  capabilities: z.array(z.string()),
});
export type SearchResult = z.infer<typeof SearchResult>;

export const SearchResults = z.object({
  mode: z.enum(['hybrid', 'keyword']).describe('`keyword` while embeddings cannot serve'),
  results: z.array(SearchResult),
  awaiting_embedding: z.int().describe('Entries that only keywords can find so far'),
});
export type SearchResults = z.infer<typeof SearchResults>;

export const searchRequestOf = ({
  type = [],
  min_trust,
  min_tasks,
  ...rest
}: SearchQuery): SearchRequest => ({
  ...rest,
  types: type,
  minTrust: min_trust,
  minTasks: min_tasks,
});

export const searchResultsOf = ({ mode, results, awaitingEmbedding }: SearchReply): SearchResults => ({
  mode: mode as SearchResults['mode'],
  results: results.map(
    ({ type, id, name, description, score, health, standing, agentKey, capabilities }) => ({
      type: type as EntryType,
      id,
      name,
      description,
      score,
      health: health as EntryHealth,
      standing: standing ? { trust: standing.trust, verified_tasks: standing.verifiedTasks } : null,
      agent_key: agentKey ?? null,
      capabilities,
    }),
  ),
  awaiting_embedding: awaitingEmbedding,
});
