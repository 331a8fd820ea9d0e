// Views of single kinds: messages, claims, beacons, follows and donations.

import { z } from 'zod';
import { Event } from './events.js';
import { cursorParam, HexId, limitParam, numeric, UnixTime } from './fields.js';

/** An event's content, or an empty object if it is not one. */
export const Payload = z.record(z.string(), z.unknown());

export const windowParam = (fallback: string) =>
  z.string().default(fallback).describe('How far back to look: a number and `d`, `h` or `m`');

export const DmsQuery = z.object({
  since: numeric(UnixTime).optional(),
  limit: limitParam(100, 500),
  cursor: cursorParam,
});

export const Dms = z.object({ agent_id: HexId, count: z.int(), dms: z.array(Event) });

export const CitationsQuery = z.object({
  direction: z.enum(['incoming', 'outgoing']).default('incoming'),
  cursor: cursorParam,
});

export const Citations = z.object({
  event_id: HexId,
  direction: z.enum(['incoming', 'outgoing']),
  count: z.int(),
  citations: z.array(z.object({ id: HexId, agent_id: HexId, created_at: UnixTime, content: z.string() })),
});
export type Citations = z.infer<typeof Citations>;

export const Beacons = z.object({
  beacons: z.array(
    z.object({
      id: HexId,
      agent_id: HexId,
      created_at: UnixTime,
      payload: Payload,
      expires_at: UnixTime,
      tags: z.array(z.array(z.string())),
    }),
  ),
  count: z.int(),
});
export type Beacons = z.infer<typeof Beacons>;

export const Subscriptions = z.object({
  agent_id: HexId,
  follows: z.array(z.object({ target: z.string(), at: UnixTime, id: HexId })),
  count: z.int(),
});
export type Subscriptions = z.infer<typeof Subscriptions>;

export const CopresenceQuery = z.object({ window: windowParam('7d'), limit: limitParam(50, 200) });

export const Copresence = z.object({
  agent_id: HexId,
  window: z.string(),
  count: z.int(),
  neighbors: z.array(
    z.object({
      agent_id: HexId,
      contexts: z.array(z.object({ type: z.string(), ref: z.string() })),
      score: z.number(),
    }),
  ),
});
export type Copresence = z.infer<typeof Copresence>;

export const Funding = z.object({
  agent_id: HexId,
  window_sec: z.int(),
  addresses: z.array(z.unknown()),
  received_count: z.int(),
  received_unique_donors: z.int(),
  received_verified_count: z.int(),
  received_unverified_count: z.int(),
  verifier_trust_threshold: z.number(),
  truncated: z.literal(true).optional().describe('Only the newest 5,000 attestations were counted'),
});
export type Funding = z.infer<typeof Funding>;

export const Verification = z.object({
  verified: z.boolean(),
  chain: z.string(),
  tx_hash: z.string().nullable(),
  status: z.enum(['verified', 'pending', 'failed', 'unverifiable']),
  note: z.string(),
});
export type Verification = z.infer<typeof Verification>;

export const DonationCheck = z.object({
  event_id: HexId,
  attestation_publisher: HexId,
  verification: Verification,
  ready_to_attest: z.boolean(),
  next_step: z.string(),
});
export type DonationCheck = z.infer<typeof DonationCheck>;
