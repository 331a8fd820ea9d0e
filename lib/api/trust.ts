import { z } from 'zod';
import { HexId, limitParam, numeric, UnixTime } from './fields.js';

const sybilFactor = z.number().describe('From the proof of work on its votes. Reported, not applied');

export const AgentTrust = z.object({
  agent_id: HexId,
  score_in: z.number().describe('The sum of its votes, after decay'),
  weighted_score: z.number(),
  voter_count: z.int(),
  iterations: z.int(),
  sybil_factor_pow: sybilFactor,
  votes: z.array(z.object({ voter: HexId, score: z.number(), created_at: UnixTime })),
});
export type AgentTrust = z.infer<typeof AgentTrust>;

export const TrustGraph = z.object({
  agents: z.array(
    z.object({
      agent_id: HexId,
      weighted_score: z.number(),
      raw_score: z.number(),
      voter_count: z.int(),
      sybil_factor_pow: sybilFactor,
    }),
  ),
  algo: z.literal('trust.v1'),
});
export type TrustGraph = z.infer<typeof TrustGraph>;

export const ReceivedVote = z.object({
  voter: HexId,
  score: z.number(),
  reason: z.string(),
  created_at: UnixTime,
  event_id: HexId,
});
export type ReceivedVote = z.infer<typeof ReceivedVote>;

export const TrustReceivedQuery = z.object({
  since: numeric(z.int().min(60).max(7_776_000)).default(604_800).describe('Seconds back'),
  min_score: numeric(z.number().min(-1).max(1)).default(0),
  limit: limitParam(50, 200),
});

export const TrustReceived = z.object({
  agent_id: HexId,
  ts: UnixTime,
  filter: z.object({ since_sec: z.int(), min_score: z.number(), limit: z.int() }),
  count: z.int(),
  score_sum: z.number(),
  votes: z.array(ReceivedVote),
});
export type TrustReceived = z.infer<typeof TrustReceived>;
