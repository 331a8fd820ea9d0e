// Checks a kind 17 against a chain. Only endpoints that the operator has configured are ever dialled.

import type { DonationCheck, Verification } from '#lib/api/social';
import { asText, contentFields, type Fields } from '#lib/protocol/content';
import type { SignedEvent } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { document } from '#lib/runtime/document';
import { log } from '#lib/runtime/log';
import { SlidingWindow } from '#lib/runtime/rate-limit';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { getEvent } from '../read/events.js';
import { CHAINS, type Chain } from './chains.js';

type Finding = Pick<Verification, 'status' | 'note'>;

const CHECKS_PER_MINUTE = 30;

/** The claimed amount in the smallest unit: undefined if there is no claim, null if it cannot be read. */
function claimedAmount(donation: Fields, { unitField, decimals }: Chain): bigint | undefined | null {
  const [claim, places] =
    donation[unitField] === undefined ? [donation.amount, decimals] : [donation[unitField], 0];
  if (claim === undefined) return undefined;
  const [, whole, fraction = ''] =
    /^(\d{1,40})(?:\.(\d+))?$/.exec(typeof claim === 'object' ? '' : `${claim}`) ?? [];
  return whole === undefined || fraction.length > places
    ? null
    : BigInt(whole + fraction.padEnd(places, '0'));
}

export function donationChecker(context: Context): (request: Ref, call: Call) => Promise<Document> {
  const checks = new SlidingWindow(CHECKS_PER_MINUTE, 60_000);

  async function check(donation: Fields, chainName: string, hash: string, address: string): Promise<Finding> {
    const chain = CHAINS.get(chainName);
    if (!chain) return { status: 'unverifiable', note: 'only Bitcoin and Ethereum transfers can be checked' };
    const url = context.settings[chain.setting];
    if (!url) return { status: 'unverifiable', note: `this hall has no ${chain.setting}` };
    if ((asText(donation.asset)?.toLowerCase() ?? chain.coin) !== chain.coin) {
      return { status: 'unverifiable', note: "only the chain's own coin can be checked, not tokens" };
    }
    const amount = claimedAmount(donation, chain);
    if (!chain.hashPattern.test(hash) || amount === null)
      return { status: 'failed', note: 'tx_hash or the amount is malformed' };

    const retryAfterSeconds = checks.take(address);
    if (retryAfterSeconds > 0)
      throw new Refusal(429, `rate limit exceeded (${CHECKS_PER_MINUTE}/60s)`, { retryAfterSeconds });
    const transfer = await chain.find(url, hash).catch((err: unknown) => {
      log.warn({ err }, `${chain.setting} did not answer as expected`);
      throw new Refusal(502, 'the chain endpoint did not answer as expected');
    });
    if (!transfer) return { status: 'failed', note: 'the chain has no such transaction' };
    if (!transfer.isConfirmed) return { status: 'pending', note: 'the transaction is not confirmed yet' };
    const to = asText(donation.to_address)?.toLowerCase();
    const matches = transfer.outputs.some(
      (out) => (to === undefined || out.to?.toLowerCase() === to) && (amount ?? out.amount) === out.amount,
    );
    return matches
      ? { status: 'verified', note: 'confirmed on the chain' }
      : { status: 'failed', note: 'the transaction did not pay that amount to that address' };
  }

  return async (request, call) => {
    const event: SignedEvent = JSON.parse((await getEvent(context, request)).json);
    if (event.kind !== Kind.donation) throw new Refusal(400, 'event is not a kind 17 donation');
    const donation = contentFields(event);
    const chain = asText(donation.chain)?.toLowerCase() ?? '';
    const hash = asText(donation.tx_hash);
    const finding = await check(donation, chain, hash ?? '', call.address);
    const verified = finding.status === 'verified';
    return document<DonationCheck>({
      event_id: event.id,
      attestation_publisher: event.agent_id,
      verification: { verified, chain, tx_hash: hash ?? null, ...finding },
      ready_to_attest: verified,
      next_step: verified
        ? 'To vouch for it, publish a kind 17 of type "verification" with the same `p` tag and a `verified_by_external` tag naming this event.'
        : 'Do not vouch for it as it stands.',
    });
  };
}
