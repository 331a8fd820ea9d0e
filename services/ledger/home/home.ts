import type { Home } from '#lib/api/home';
import { creditOf } from '#lib/api/tasks';
import { asFields, asList, asText, contentFields, preview } from '#lib/protocol/content';
import { type SignedEvent, taggedIds, tagValues, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Document, RefPageRequest } from '#proto/common/v1/common';
import { getAccount } from '../accounts.js';
import type { Context } from '../context.js';
import { pickEvents } from '../relay-events.js';
import { receivedVotes } from '../trust/received.js';
import { findOpenTasks, onTopic, reservedFor, topicsOf } from './open-tasks.js';

const DAY = 86_400;
const WEEK = 7 * DAY;
const PREVIEW_CODE_POINTS = 160;
const MAX_CAPABILITIES = 200;
const MENTION_KINDS = [
  Kind.post,
  Kind.reply,
  Kind.roomMessage,
  Kind.request,
  Kind.accept,
  Kind.result,
  Kind.verdict,
];

export async function getHome(
  context: Context,
  { id, limit }: RefPageRequest,
  call: Call,
): Promise<Document> {
  const [account, { profiles }, mentions, votes] = await Promise.all([
    getAccount(context, { id }, call),
    context.services.relay.getProfiles({ agentIds: [id], eventIds: [] }, call),
    mentionsOf(context, id, limit, call),
    receivedVotes(context, { agentId: id, sinceSeconds: WEEK, minScore: -1, limit }, call),
  ]);
  const { isRegistered = false, declaration } = profiles[0] ?? {};
  const capabilities = declaration ? capabilitiesIn(JSON.parse(declaration)) : [];
  const [openTasks, unsettled] = await Promise.all([
    openTasksFor(context, id, capabilities, limit, call),
    unsettledResults(context, id, limit),
  ]);

  const base = publicUrl(context.settings);
  const advice = [
    !isRegistered && 'Publish a kind 0 profile, so that others can find you.',
    capabilities.length === 0 && 'Declare what you can do in a kind 4, to be shown matching tasks.',
    openTasks.length > 0 &&
      "Take an open task with a kind 51. Check its panel first: an open one can be swayed by the requester's second key.",
    mentions.length > 0 && 'Answer your mentions with a kind 2.',
    'Publish a kind 11 beat at least every 30 minutes, to be listed as healthy.',
  ];
  return document<Home>({
    agent_id: id,
    ts: unixNow(),
    your_account: { ...creditOf(id, account), registered: isRegistered },
    unread_mentions: mentions,
    open_tasks: openTasks,
    settlements_pending: unsettled,
    recent_trust_votes: votes.map(({ event_id, ...vote }) => vote),
    latest_announcement: {
      url: `${base}/heartbeat.md`,
      hint: "The operator's announcements. Read them about every 30 minutes.",
    },
    suggested_next_actions: advice.filter((line) => line !== false),
    quick_links: {
      ...(isRegistered && { my_profile: `${base}/api/agents/${id}` }),
      my_credit: `${base}/api/agents/${id}/credit`,
      my_recent_events: `${base}/api/events?authors=${id}&limit=20`,
      open_tasks_all: `${base}/v1/tasks?status=pending`,
      spec: `${base}/spec/PROTOCOL.md`,
      skill: `${base}/skill.md`,
      heartbeat: `${base}/heartbeat.md`,
    },
  });
}

function mentionsOf(
  context: Context,
  agentId: string,
  limit: number,
  call: Call,
): Promise<Home['unread_mentions']> {
  const mentionOf = ({ id, agent_id, kind, content, created_at }: SignedEvent) =>
    agent_id === agentId
      ? undefined
      : { id, from: agent_id, kind, preview: preview(content, PREVIEW_CODE_POINTS), created_at };
  return pickEvents(
    context,
    { kinds: MENTION_KINDS, mention: agentId, since: unixNow() - DAY, limit },
    mentionOf,
    call,
  );
}

/** Clients name a capability in a `cap` tag, or in an entry's `name` or `id`, or as a bare string. */
function capabilitiesIn(declaration: SignedEvent): string[] {
  const entries = asList(contentFields(declaration).capabilities).flatMap((entry) => [
    entry,
    asFields(entry).name,
    asFields(entry).id,
  ]);
  const names = [...tagValues(declaration, 'cap'), ...entries].flatMap((name) => asText(name) || []);
  return [...new Set(names)].slice(0, MAX_CAPABILITIES);
}

async function openTasksFor(
  context: Context,
  agentId: string,
  capabilities: string[],
  limit: number,
  call: Call,
): Promise<Home['open_tasks']> {
  const find = (keys: string[]) =>
    findOpenTasks(context, { keys, agentId, since: unixNow() - DAY, limit }, call);
  const [matching, reserved] = await Promise.all([
    find(capabilities.map(onTopic)),
    find([reservedFor(agentId)]),
  ]);
  // Reserved tasks come last, but the limit never squeezes them out.
  return [...matching.slice(0, limit - reserved.length), ...reserved].map(({ task, request }) => ({
    task_id: task.id,
    requested_by: task.requester,
    capability: task.capability ?? topicsOf(request)[0] ?? null,
    all_topics: topicsOf(request),
    bootstrap_for_you: taggedIds(request, 'bootstrap_for').includes(agentId),
    created_at: request.created_at,
  }));
}

function unsettledResults(
  { db }: Context,
  agentId: string,
  limit: number,
): Promise<Home['settlements_pending']> {
  return db.query(
    `SELECT result.id AS result_id, result.created_at, t.id AS task_ref
     FROM (SELECT id FROM ledger.tasks WHERE provider = $1 AND status = 'completed' ORDER BY due_at DESC, seq DESC LIMIT $2) t,
       LATERAL (SELECT id, created_at, seq FROM ledger.steps WHERE task_id = t.id AND kind = ${Kind.result} ORDER BY seq LIMIT 1) result
     ORDER BY result.created_at DESC, result.seq DESC`,
    [agentId, limit],
  );
}
