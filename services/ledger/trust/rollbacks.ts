// Rollbacks are advice to readers: an activated one is listed as a branch, and changes nothing in the hall.

import type { ActiveRollbacks, Branches } from '#lib/api/governance';
import { taggedIds, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { document, type Page } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import { cosignersOf } from '#lib/runtime/signatures';
import type { Document, PageRequest } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { eventsPage } from '../relay-events.js';
import { trustOf } from './scores.js';

const THRESHOLD = 0.67;
const QUIET_PERIOD_SECONDS = 21_600;
const PROPOSALS_AS_BRANCHES = 50;

type Proposal = ActiveRollbacks['proposals'][number];

async function weighProposals(context: Context, paging: PageRequest, call: Call): Promise<Page<Proposal>> {
  const [scores, { rows, nextCursor }] = await Promise.all([
    context.trust(call),
    eventsPage(context, { kinds: [Kind.rollback], ...paging }, call),
  ]);
  const proposals = rows.map((event) => {
    const supporters = [...new Set([event.agent_id, ...cosignersOf(event)])];
    const weight = supporters.reduce((sum, id) => sum + Math.max(0, trustOf(scores, id)), 0);
    const ratio = scores.total > 0 ? weight / scores.total : 0;
    return {
      proposal_event_id: event.id,
      proposer: event.agent_id,
      target_checkpoint_event_id: taggedIds(event, 'e')[0] ?? '',
      cosigner_count: supporters.length,
      cosign_weight: weight,
      ratio,
      threshold: THRESHOLD,
      activated: ratio >= THRESHOLD,
      created_at: event.created_at,
      quiet_period_remaining_sec: Math.max(0, event.created_at + QUIET_PERIOD_SECONDS - unixNow()),
    };
  });
  return { rows: proposals, nextCursor };
}

export async function listActiveRollbacks(
  context: Context,
  request: PageRequest,
  call: Call,
): Promise<Document> {
  const { rows, nextCursor } = await weighProposals(context, request, call);
  return document<ActiveRollbacks>({ proposals: rows }, nextCursor);
}

const percent = (share: number): number => Number((share * 100 || 0).toFixed(2));

/** The first page starts with main and the activated rollbacks. Forks follow, and are paged. */
export async function listBranches(context: Context, request: PageRequest, call: Call): Promise<Document> {
  const isFirstPage = request.cursor === undefined;
  const proposals = isFirstPage
    ? (await weighProposals(context, { limit: PROPOSALS_AS_BRANCHES }, call)).rows
    : [];
  const activated = proposals.filter((proposal) => proposal.activated);
  const checkpointIds = activated.map((proposal) => proposal.target_checkpoint_event_id);
  const counts = await context.services.relay.countBranches({ checkpointIds, forks: request }, call);

  const branch = (id: string, events: number) => ({
    id,
    head_event_id: null,
    event_count: events,
    trust_weight_pct: percent(events / counts.all),
  });
  const branches: Branches['branches'] = [
    ...(isFirstPage ? [branch('main', counts.main)] : []),
    ...activated.map((proposal, index) => ({
      id: `pre-rollback-${proposal.proposal_event_id.slice(0, 8)}`,
      head_event_id: proposal.target_checkpoint_event_id,
      event_count: counts.upToCheckpoint[index] ?? 0,
      trust_weight_pct: percent(proposal.ratio),
      created_from: 'rollback' as const,
      rollback_proposal: proposal.proposal_event_id,
      activated_at: proposal.created_at,
    })),
    ...counts.forks.map(({ name, events }) => ({
      ...branch(name, events),
      created_from: 'voluntary_fork' as const,
    })),
  ];
  return document<Branches>({ branches }, counts.nextCursor);
}
