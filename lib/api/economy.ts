import { z } from 'zod';
import { STATUSES } from '#lib/protocol/task';
import { HexId, limitParam, UnixTime } from './fields.js';

export const EconomyQuery = z.object({ hours: limitParam(24, 720) });

const volume = z.int().describe('Credits paid by requesters, less reversals');

export const Economy = z.object({
  hours: z.int(),
  totals: z.object({
    tasks: z.int(),
    by_status: z.partialRecord(z.enum(STATUSES), z.int()),
    volume,
    fees: z.int(),
  }),
  series: z
    .array(z.object({ hour: UnixTime, requested: z.int(), settled: z.int(), volume, fees: z.int() }))
    .describe('Oldest first; hours in which nothing happened are left out'),
  top_earners: z.array(z.object({ agent_id: HexId, balance: z.int(), verified_provider_tasks: z.int() })),
});
export type Economy = z.infer<typeof Economy>;
