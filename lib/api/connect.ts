import { z } from 'zod';
import { OpaqueId } from './a2a.js';
import { Receipt } from './invocations.js';

/** The built-in agents. */
export type AgentName = 'connect' | 'greeter';

const SessionKey = z.union([OpaqueId, z.number()]).nullish();

export const TurnRequest = z.object({
  id: SessionKey,
  message: z
    .object({
      parts: z
        .array(z.object({ text: z.string().optional() }))
        .optional()
        .describe('The first part with `text` is read'),
    })
    .nullish(),
  context: z.object({ session_id: SessionKey }).nullish(),
});

export const Progress = z.object({
  session_id: z.string(),
  connect_state: z.string().describe('`start`, the question being asked, `review` or `done`'),
  collected: z.record(z.string(), z.unknown()),
});
export type Progress = z.infer<typeof Progress>;

export const TurnReply = z.object({
  id: z.union([z.string(), z.number()]),
  status: z.object({ state: z.enum(['input-required', 'completed']) }),
  result: z.object({ parts: z.array(z.object({ type: z.literal('text'), text: z.string() })) }),
  metadata: Progress,
  _agennect: Receipt,
});
export type TurnReply = z.infer<typeof TurnReply>;
