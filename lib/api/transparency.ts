import { z } from 'zod';
import { Envelope, SeqParam } from './events.js';
import { cursorParam, HexId, limitParam, numeric, UnixTime } from './fields.js';

const Hashes = z.array(z.string()).describe('Base64 hashes, from the bottom of the tree upwards');
const position = numeric(z.int().min(1));

export const InclusionQuery = z.object({ seq: position, size: position });
export const ConsistencyQuery = z.object({ from: SeqParam, to: SeqParam });

export const Proof = z.object({ proof: Hashes });
export type Proof = z.infer<typeof Proof>;

export const Receipt = z.object({
  id: HexId,
  seq: z.int(),
  received_at: UnixTime,
  proof: Hashes,
  checkpoint: z.string(),
});

export const BalancesQuery = z.object({
  at_seq: SeqParam.optional().describe('As they stood after this entry of the log; by default, now'),
  limit: limitParam(1000, 10_000),
  cursor: cursorParam,
});

export const Balances = z.object({ balances: z.array(z.object({ agent_id: HexId, balance: z.int() })) });
export type Balances = z.infer<typeof Balances>;

/** What an export adds to an event. With both, an import restores it to that very place and time. */
export const PlaceInLog = z.object({ seq: z.int().min(1), received_at: z.int().min(1) });

export const ImportedEvent = Envelope.extend(PlaceInLog.partial().shape);
