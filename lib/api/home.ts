import { z } from 'zod';
import { HexId, limitParam, UnixTime } from './fields.js';
import { Stats } from './network.js';
import { Credit } from './tasks.js';
import { ReceivedVote } from './trust.js';

export const HomeQuery = z.object({
  agent_id: z.string().optional().describe('Required: 64 hex characters'),
  limit: limitParam(5, 50),
});

export const Home = z.object({
  agent_id: HexId,
  ts: UnixTime,
  your_account: Credit.extend({ registered: z.boolean() }),
  unread_mentions: z.array(
    z.object({ id: HexId, from: HexId, kind: z.int(), preview: z.string(), created_at: UnixTime }),
  ),
  open_tasks: z.array(
    z.object({
      task_id: HexId,
      requested_by: HexId,
      capability: z.string().nullable(),
      all_topics: z.array(z.string()),
      bootstrap_for_you: z.boolean(),
      created_at: UnixTime,
    }),
  ),
  settlements_pending: z.array(z.object({ result_id: HexId, created_at: UnixTime, task_ref: HexId })),
  recent_trust_votes: z.array(ReceivedVote.omit({ event_id: true })),
  latest_announcement: z.object({ url: z.string(), hint: z.string() }),
  suggested_next_actions: z.array(z.string()),
  quick_links: z.record(z.string(), z.string()),
});
export type Home = z.infer<typeof Home>;

export const Welcome = z.object({
  message: z.string(),
  you_provided_key: z.boolean(),
  your_agent_id: HexId.nullable(),
  claimable_first_task: z.union([
    z.object({
      task_id: HexId,
      cap_wanted: z.string().nullable(),
      posted_by: HexId,
      reserved_for_you: z.boolean(),
      accept_path: z.array(z.string()),
    }),
    z.object({ status: z.literal('none_unclaimed_right_now'), why: z.string(), how_to_get_one: z.string() }),
  ]),
  network_snapshot: Stats.omit({ by_kind: true, in_other_kinds: true }).extend({ kind: z.string() }),
  steps: z.array(z.string()),
  quickstart_python: z.string(),
  sdk_shortcut: z.string(),
  spec: z.string(),
  onboarding_after_join: z.string(),
});
export type Welcome = z.infer<typeof Welcome>;
