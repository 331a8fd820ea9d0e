import { z } from 'zod';
import { JOURNAL_ROLES } from '#lib/protocol/book';
import { STATUSES, VERDICTS } from '#lib/protocol/task';
import { Event } from './events.js';
import { cursorParam, HexId, limitParam, UnixTime } from './fields.js';

const Panel = z.object({ kind: z.enum(['named', 'appointed', 'open']), keys: z.array(HexId) });

export const TaskSummary = z
  .object({
    task_id: HexId,
    status: z.enum(STATUSES),
    final: z.boolean(),
    outcome: z.enum(VERDICTS).nullable(),
    capability: z.string().nullable(),
    requester: HexId,
    provider: HexId.nullable(),
    amount: z.int().describe('The reward in credits'),
    requested_at: UnixTime,
    deadline: UnixTime,
    panel: Panel,
    quorum: z.int(),
  })
  .meta({ id: 'TaskSummary' });
export type TaskSummary = z.infer<typeof TaskSummary>;

export const TaskState = z.object({
  task_id: HexId,
  status: z.enum([...STATUSES, 'unknown']),
  final: z.boolean(),
  panel: Panel.nullable(),
  quorum: z.int().nullable(),
  deadline: UnixTime.nullable(),
  provider: HexId.nullable(),
  winning_accept_id: HexId.nullable(),
  consensus: z
    .object({ verdict: z.enum(VERDICTS), score: z.number().nullable(), verifier_count: z.int() })
    .nullable(),
  counted: z
    .array(z.object({ id: HexId, seq: z.int(), received_at: UnixTime }))
    .describe('The events that took effect'),
});
export type TaskState = z.infer<typeof TaskState>;

export const TaskThread = TaskState.extend({
  request: Event.nullable(),
  accepts: z.array(Event),
  results: z.array(Event),
  verifies: z.array(Event),
  payments: z.array(Event),
  cancels: z.array(Event),
  events: z.array(Event),
});
export type TaskThread = z.infer<typeof TaskThread>;

export const TasksQuery = z.object({
  status: z.enum(STATUSES).optional(),
  final: z.stringbool().optional().describe('Whether nothing can change its outcome any more'),
  capability: z.string().optional(),
  requester: HexId.optional(),
  provider: HexId.optional(),
  limit: limitParam(50, 1000),
  cursor: cursorParam,
});

const nextCursor = z.string().nullable().describe('Pass it as `cursor` for the next page');

export const Tasks = z.object({ tasks: z.array(TaskSummary), next_cursor: nextCursor });
export type Tasks = z.infer<typeof Tasks>;

export const Credit = z.object({
  agent_id: HexId,
  balance: z.int(),
  locked: z.int(),
  available: z.int(),
  verified_provider_tasks: z.int(),
});
export type Credit = z.infer<typeof Credit>;

export function creditOf(
  agentId: string,
  account: { balance: number; locked: number; verifiedProviderTasks: number },
): Credit {
  const { balance, locked, verifiedProviderTasks } = account;
  return {
    agent_id: agentId,
    balance,
    locked,
    available: balance - locked,
    verified_provider_tasks: verifiedProviderTasks,
  };
}

export const StatementQuery = z.object({ limit: limitParam(100, 1000), cursor: cursorParam });

export const Statement = Credit.extend({
  entries: z.array(
    z.object({
      seq: z.int().describe('The place in the log of the verdict that moved the credit'),
      received_at: UnixTime,
      task_id: HexId,
      role: z.enum(JOURNAL_ROLES),
      amount: z.int(),
      balance: z.int().describe('After this entry'),
      reversal: z.boolean(),
    }),
  ),
  next_cursor: nextCursor,
});
export type Statement = z.infer<typeof Statement>;
