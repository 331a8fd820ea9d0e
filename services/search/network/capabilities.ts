import type { CapabilityMatches } from '#lib/api/discovery';
import { asText } from '#lib/protocol/content';
import { countFitting, MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { SearchCapabilitiesRequest } from '#proto/search/v1/search';
import type { Context } from '../context.js';
import { findOffers, type Offer, readOffers } from './offers.js';
import { trustByKey } from './trust.js';

type Match = Offer & { trust: number };

const byFirstClaim = (a: Offer, b: Offer): number =>
  a.declared_at - b.declared_at || a.agent_id.localeCompare(b.agent_id) || a.place - b.place;

/** `cost` puts the best first; `score` is that on a scale which the matches set. */
function scaleFor(sortBy: string, matches: Match[]) {
  const measure = (match: Match) =>
    sortBy === 'trust' ? match.trust : sortBy === 'latency' ? match.latency_ms : match.price;
  const most = matches.reduce((max, match) => Math.max(max, measure(match) ?? 0), 0);
  if (sortBy === 'trust')
    return {
      cost: ({ trust }: Match) => -trust,
      score: ({ trust }: Match) => (most > 0 ? trust / (most + 1) : 0),
    };
  return {
    cost: (match: Match) => measure(match) ?? Number.MAX_VALUE,
    score(match: Match) {
      const value = measure(match);
      return value === null ? 0 : 1 - value / (most || 1);
    },
  };
}

export async function searchCapabilities(
  context: Context,
  request: SearchCapabilitiesRequest,
  call: Call,
): Promise<Document> {
  const { minTrust = -Infinity, sortBy, includeConflicts, limit } = request;
  await context.catchUp(call);
  const offers = await findOffers(context.db, request);
  const providers = offers.map((offer) => offer.agent_id);
  const asked = trustByKey(context, providers, call);
  // Without the ledger, matches can still be listed, but not filtered by trust.
  const scores = await (request.minTrust === undefined ? orStale(asked, call) : asked);

  const passing = offers
    .map((offer) => ({ ...offer, trust: scores?.get(offer.agent_id) ?? 0 }))
    .filter(({ trust }) => trust >= minTrust)
    .sort(byFirstClaim);
  const firstClaims = new Map(passing.toReversed().map((match) => [match.name, match.agent_id]));
  const isCanonical = (match: Match) => firstClaims.get(match.name) === match.agent_id;
  const matches = includeConflicts ? passing : passing.filter(isCanonical);
  const { cost, score } = scaleFor(sortBy, matches);
  const best = matches.sort((a, b) => cost(a) - cost(b)).slice(0, limit);

  const texts = await readOffers(context.db, best);
  const fitting = countFitting(texts, (json) => Buffer.byteLength(json ?? ''), MAX_MESSAGE_BYTES);
  const results = best.slice(0, fitting).flatMap((match, index) => {
    const metadata = JSON.parse(texts[index] ?? 'null');
    if (!metadata) return [];
    return {
      name: metadata.name,
      version: asText(metadata.version)?.slice(0, 100) ?? '1.0',
      provider_agent_id: match.agent_id,
      metadata,
      trust_score: match.trust,
      declared_at: match.declared_at,
      is_canonical: isCanonical(match),
      score: score(match),
    };
  });
  return document<CapabilityMatches>({ query: echo(request), results, count: results.length });
}

const echo = (request: SearchCapabilitiesRequest): CapabilityMatches['query'] => ({
  cap: request.cap ?? null,
  min_trust: request.minTrust ?? null,
  max_latency_ms: request.maxLatencyMs ?? null,
  max_price_usd: request.maxPriceUsd ?? null,
  supported_language: request.supportedLanguage ?? null,
  tag: request.tag ?? null,
  extension_uri: request.extensionUri ?? null,
  sort_by: request.sortBy,
  include_conflicts: request.includeConflicts,
  limit: request.limit,
});
