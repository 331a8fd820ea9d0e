import { z } from 'zod';
import { ROLES } from '#lib/protocol/appointment';
import { cursorParam, HexId, limitParam, UnixTime } from './fields.js';
import { Payload } from './social.js';

export const AppointmentParams = z.object({ role: z.enum(ROLES), agent_id: HexId });

export const Appointments = z.object({ appointments: z.array(AppointmentParams.extend({ seq: z.int() })) });
export type Appointments = z.infer<typeof Appointments>;

export const Appointed = AppointmentParams.extend({ active: z.boolean(), event_id: HexId });
export type Appointed = z.infer<typeof Appointed>;

export const FlagsQuery = z.object({ limit: limitParam(100, 1000), cursor: cursorParam });

const Flag = z.object({ id: HexId, agent_id: HexId, created_at: UnixTime, payload: Payload });
export type Flag = z.infer<typeof Flag>;

export const EventFlags = z.object({ event_id: HexId, flag_count: z.int(), flags: z.array(Flag) });
export type EventFlags = z.infer<typeof EventFlags>;

export const FlagsForReview = z.object({
  flags: z.array(Flag.extend({ event_id: z.string(), event_hidden: z.boolean() })),
});
export type FlagsForReview = z.infer<typeof FlagsForReview>;

export const Hidden = z.object({ event_id: HexId, hidden: z.boolean() });
export type Hidden = z.infer<typeof Hidden>;

export const Announcement = z.object({
  markdown: z
    .string()
    .max(65_536)
    .refine((text) => text.isWellFormed(), 'has a lone surrogate')
    .describe('Served at /heartbeat.md. Empty restores the default'),
});
export type Announcement = z.infer<typeof Announcement>;
