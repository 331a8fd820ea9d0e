import type { Funding } from '#lib/api/social';
import { asList, contentFields, payloadOf } from '#lib/protocol/content';
import { type SignedEvent, taggedIds, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { document } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { GetFundingRequest } from '#proto/ledger/v1/ledger';
import type { Context } from '../context.js';
import { eventsPage, MAX_EXAMINED, pickEvents } from '../relay-events.js';
import { trustOf } from './scores.js';

const VERIFIER_TRUST = 1;

const attestationOf = (event: SignedEvent) => ({
  id: event.id,
  author: event.agent_id,
  type: contentFields(event).type,
  vouchesFor: taggedIds(event, 'verified_by_external')[0],
});

export async function getFunding(
  context: Context,
  { agentId, windowSeconds }: GetFundingRequest,
  call: Call,
): Promise<Document> {
  const query = {
    kinds: [Kind.donation],
    mention: agentId,
    since: unixNow() - windowSeconds,
    limit: MAX_EXAMINED,
  };
  const [scores, declared, attestations] = await Promise.all([
    context.trust(call),
    eventsPage(context, { kinds: [Kind.funding], authors: [agentId], limit: 1 }, call),
    pickEvents(context, query, attestationOf, call),
  ]);
  const donations = attestations.filter(({ type }) => type === 'sent');
  const vouchedFor = new Set(
    attestations
      .filter(({ type, author }) => type === 'verification' && trustOf(scores, author) >= VERIFIER_TRUST)
      .map(({ vouchesFor }) => vouchesFor),
  );
  const verified = donations.filter(({ id }) => vouchedFor.has(id)).length;
  return document<Funding>({
    agent_id: agentId,
    window_sec: windowSeconds,
    addresses: declared.rows.flatMap((event) => asList(payloadOf(event).addresses)),
    received_count: donations.length,
    received_unique_donors: new Set(donations.map(({ author }) => author)).size,
    received_verified_count: verified,
    received_unverified_count: donations.length - verified,
    verifier_trust_threshold: VERIFIER_TRUST,
    ...(attestations.length === MAX_EXAMINED && { truncated: true }),
  });
}
