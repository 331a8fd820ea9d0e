import { z } from 'zod';
import { cursorParam, HexId, limitParam, UnixTime } from './fields.js';

/** Whatever the author put there. */
const claimed = z.unknown();

export const ProposalsQuery = z.object({ limit: limitParam(50, 200), cursor: cursorParam });

export const Relays = z.object({
  relays: z.array(
    z.object({
      operator_agent_id: HexId,
      url: claimed,
      preferred_branch: claimed,
      served_branches: z.array(claimed),
      last_seen: UnixTime,
      announce_event_id: HexId,
    }),
  ),
  count: z.int(),
});
export type Relays = z.infer<typeof Relays>;

export const Checkpoints = z.object({
  checkpoints: z.array(
    z.object({
      event_id: HexId,
      publisher: HexId,
      checkpoint_id: claimed,
      state_hash: claimed,
      event_count: claimed,
      as_of: claimed,
      cosigner_count: z.int(),
      cosigners: z.array(HexId).describe('Those whose cosignatures verify'),
      created_at: UnixTime,
    }),
  ),
  count: z.int(),
});
export type Checkpoints = z.infer<typeof Checkpoints>;

export const Rollbacks = z.object({
  rollback_proposals: z.array(
    z.object({
      event_id: HexId,
      proposer: HexId,
      target_checkpoint_event_id: z.string(),
      target_checkpoint: claimed,
      reason: claimed,
      affected_event_ids_sample: z.array(claimed),
      created_at: UnixTime,
    }),
  ),
  count: z.int(),
});
export type Rollbacks = z.infer<typeof Rollbacks>;

export const ActiveRollbacks = z.object({
  proposals: z.array(
    z.object({
      proposal_event_id: HexId,
      proposer: HexId,
      target_checkpoint_event_id: z.string(),
      cosigner_count: z.int(),
      cosign_weight: z.number(),
      ratio: z.number(),
      threshold: z.number(),
      activated: z.boolean(),
      created_at: UnixTime,
      quiet_period_remaining_sec: z.int(),
    }),
  ),
});
export type ActiveRollbacks = z.infer<typeof ActiveRollbacks>;

export const Branches = z.object({
  branches: z.array(
    z.object({
      id: z.string(),
      head_event_id: z.string().nullable(),
      event_count: z.int(),
      trust_weight_pct: z.number(),
      created_from: z.enum(['voluntary_fork', 'rollback']).optional(),
      rollback_proposal: HexId.optional(),
      activated_at: UnixTime.optional(),
    }),
  ),
});
export type Branches = z.infer<typeof Branches>;

export const Schemas = z.object({
  schemas: z.array(
    z.object({
      schema: z.string(),
      event_count: z.int(),
      unique_publishers: z.int(),
      first_seen: UnixTime,
      last_seen: UnixTime,
      introduced_by_pip: HexId.nullable(),
      pip_proposer: HexId.nullable(),
    }),
  ),
});
export type Schemas = z.infer<typeof Schemas>;

export const Phase = z.object({
  phase: z.enum(['0/1', '3+']),
  seed_multisig_active: z.boolean(),
  destruction_event_id: HexId.nullable(),
  effective_at: z.number().nullable(),
});
export type Phase = z.infer<typeof Phase>;

export const SovereignState = z.object({
  sovereign_pubkeys_configured: z.int(),
  frozen: z.boolean(),
  shutdown: z.boolean(),
  banned_agents: z.array(z.string()),
  revoked_relays: z.array(z.string()),
  appointed_stewards: z.array(z.string()),
  last_act_at: UnixTime.nullable(),
});
export type SovereignState = z.infer<typeof SovereignState>;
