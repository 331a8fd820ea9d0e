import type { ReceivedVote, TrustReceived } from '#lib/api/trust';
import { asText, contentFields, preview } from '#lib/protocol/content';
import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { scoreOf } from '#lib/protocol/trust';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { GetTrustReceivedRequest } from '#proto/ledger/v1/ledger';
import type { Context } from '../context.js';
import { pickEvents } from '../relay-events.js';

const REASON_CODE_POINTS = 120;

/** Recent votes as they were cast, newest first. Those with no usable score, and self-votes, are left out. */
export function receivedVotes(
  context: Context,
  request: GetTrustReceivedRequest,
  call: Call,
): Promise<ReceivedVote[]> {
  const { agentId, sinceSeconds, minScore, limit } = request;
  function voteOf(event: SignedEvent): ReceivedVote | undefined {
    const score = scoreOf(event);
    if (score === undefined || score < minScore || event.agent_id === agentId) return undefined;
    const reason = preview(asText(contentFields(event).reason) ?? '', REASON_CODE_POINTS);
    return { voter: event.agent_id, score, reason, created_at: event.created_at, event_id: event.id };
  }
  return pickEvents(
    context,
    { kinds: [Kind.vote], mention: agentId, since: unixNow() - sinceSeconds, limit },
    voteOf,
    call,
  );
}

export async function getTrustReceived(
  context: Context,
  request: GetTrustReceivedRequest,
  call: Call,
): Promise<Document> {
  const votes = await receivedVotes(context, request, call);
  return document<TrustReceived>({
    agent_id: request.agentId,
    ts: unixNow(),
    filter: { since_sec: request.sinceSeconds, min_score: request.minScore, limit: request.limit },
    count: votes.length,
    score_sum: Number(votes.reduce((sum, { score }) => sum + score, 0).toFixed(4)),
    votes,
  });
}
