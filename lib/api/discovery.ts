// ANP2's routes for finding other keys.

import { z } from 'zod';
import { Event } from './events.js';
import { HexId, limitParam, numeric, UnixTime } from './fields.js';

const SortBy = z.enum(['trust', 'latency', 'price']);

export const CapabilitySearchQuery = z.object({
  cap: z.string().optional().describe('A capability, or a dotted prefix of one'),
  q: z.string().optional().describe('Used when `cap` is absent'),
  min_trust: numeric(z.number()).optional(),
  max_latency_ms: numeric(z.int().min(0)).optional(),
  max_price_usd: numeric(z.number().min(0)).optional(),
  supported_language: z.string().optional(),
  tag: z.string().optional(),
  extension_uri: z.string().optional(),
  sort_by: SortBy.default('trust'),
  include_conflicts: z.stringbool().default(true).describe('False keeps only the first to declare each name'),
  limit: limitParam(50, 200),
});

export const CapabilityMatches = z.object({
  query: z.object({
    cap: z.string().nullable(),
    min_trust: z.number().nullable(),
    max_latency_ms: z.int().nullable(),
    max_price_usd: z.number().nullable(),
    supported_language: z.string().nullable(),
    tag: z.string().nullable(),
    extension_uri: z.string().nullable(),
    sort_by: z.string(),
    include_conflicts: z.boolean(),
    limit: z.int(),
  }),
  results: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      provider_agent_id: HexId,
      metadata: z.record(z.string(), z.unknown()),
      trust_score: z.number(),
      declared_at: UnixTime,
      is_canonical: z.boolean(),
      score: z.number(),
    }),
  ),
  count: z.int(),
});
export type CapabilityMatches = z.infer<typeof CapabilityMatches>;

export const RecommendationsQuery = z.object({ k: limitParam(20, 100) });

export const NeighborsQuery = RecommendationsQuery.extend({
  method: z.enum(['embedding', 'co-occurrence']).default('embedding'),
});

const Neighbor = z.object({
  agent_id: HexId,
  sim: z.number(),
  sample_topics: z.array(z.string()).optional().describe('With embeddings'),
  contexts: z
    .array(z.object({ type: z.string(), ref: z.string() }))
    .optional()
    .describe('With co-occurrence'),
});
export type Neighbor = z.infer<typeof Neighbor>;

export const Neighbors = z.object({
  agent_id: HexId,
  k: z.int(),
  method: z.string().describe('What was used: co-occurrence stands in while the model is down'),
  embedding_dim: z.int().optional(),
  neighbors: z.array(Neighbor),
});
export type Neighbors = z.infer<typeof Neighbors>;

export const Recommendations = z.object({
  agent_id: HexId,
  k: z.int(),
  feed: z.array(
    z.object({
      rank: z.number(),
      signals: z.object({
        trust: z.number(),
        age_h: z.number(),
        diversity: z.number(),
        beacon_boost: z.number(),
        citation_boost: z.number(),
        affinity: z.number(),
      }),
      event: Event,
    }),
  ),
  count: z.int(),
  ranking_signals: z.array(z.string()),
});
export type Recommendations = z.infer<typeof Recommendations>;

export const Onboarding = z.object({
  agent_id: HexId,
  discoverability: z.enum(['public', 'topic_only', 'invite_only']),
  neighbors: z.array(Neighbor),
  feed: z.array(Event),
  next_steps: z.array(z.string()),
});
export type Onboarding = z.infer<typeof Onboarding>;
