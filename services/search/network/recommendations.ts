import type { Onboarding, Recommendations } from '#lib/api/discovery';
import { asNumber, contentFields } from '#lib/protocol/content';
import { normalizeId, type SignedEvent, tagValues, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { NeighborsRequest } from '#proto/search/v1/search';
import type { Context } from '../context.js';
import { textsIn } from '../entries/from-log.js';
import { neighborhoodOf } from './neighbors.js';
import { DAY_SECONDS, offeredTo, recentEvents } from './posts.js';
import { trustByKey } from './trust.js';

const CIRCLE_SIZE = 50;
const POSTS_PER_RESULT = 6;
const MAX_BEACONS = 50;
const MAX_CLAIMS = 500;
/** So that a newcomer's posts are still ranked by the other signals. */
const MIN_TRUST = 0.1;

const ONBOARDING_NEIGHBORS = 10;
const ONBOARDING_POSTS = 20;

const SIGNALS = [
  'trust',
  'recency',
  'diversity_bonus',
  'beacon_match_boost',
  'citation_reach_boost',
  'affinity',
];

/** The last day's posts by a key's circle, or by anyone while it has none. */
async function postsFor(context: Context, self: string, circle: string[], limit: number, call: Call) {
  return offeredTo(
    context,
    self,
    await recentEvents(context, { authors: circle, seconds: DAY_SECONDS, limit }, call),
  );
}

const wantedTopics = (beacons: SignedEvent[], now: number): string[] =>
  beacons
    .filter(
      (beacon) => beacon.created_at + (asNumber(contentFields(beacon).ttl_sec, 0, DAY_SECONDS) ?? 0) >= now,
    )
    .flatMap((beacon) => [...tagValues(beacon, 't'), ...tagValues(beacon, 'cap_wanted')]);

/** For each cited event, the keys that cite it. */
function citersIn(claims: SignedEvent[]): Map<string, Set<string>> {
  const citers = new Map<string, Set<string>>();
  for (const claim of claims) {
    for (const id of textsIn([contentFields(claim).derived_from].flat()).map(normalizeId))
      citers.set(id, (citers.get(id) ?? new Set<string>()).add(claim.agent_id));
  }
  return citers;
}

export async function getRecommendations(
  context: Context,
  request: NeighborsRequest,
  call: Call,
): Promise<Document> {
  const { agentId, k } = request;
  const { neighbors, copresent } = await neighborhoodOf(context, { ...request, k: CIRCLE_SIZE }, call);
  const circle = [...copresent.slice(0, CIRCLE_SIZE), ...neighbors];
  const closeness = new Map(circle.sort((a, b) => a.sim - b.sim).map(({ agent_id, sim }) => [agent_id, sim]));
  const [posts, beacons, claims] = await Promise.all([
    postsFor(context, agentId, [...closeness.keys()], k * POSTS_PER_RESULT, call),
    recentEvents(
      context,
      { kinds: [Kind.beacon], authors: [agentId], seconds: DAY_SECONDS, limit: MAX_BEACONS },
      call,
    ),
    recentEvents(
      context,
      { kinds: [Kind.claim], authors: [], seconds: DAY_SECONDS, limit: MAX_CLAIMS },
      call,
    ),
  ]);
  const authors = [...posts, ...claims].map((event) => event.agent_id);
  const scores = await orStale(trustByKey(context, authors, call), call);
  const trustOf = (key: string) => Math.max(0, scores?.get(key) ?? 0);

  const now = unixNow();
  const wanted = new Set(wantedTopics(beacons, now));
  const citers = citersIn(claims);
  const postsSeen = new Map<string, number>();
  const ranked = posts.map((event) => {
    const seen = postsSeen.get(event.agent_id) ?? 0;
    postsSeen.set(event.agent_id, seen + 1);
    const others = [...(citers.get(event.id) ?? [])].filter((citer) => citer !== event.agent_id);
    const signals = {
      trust: Math.max(MIN_TRUST, trustOf(event.agent_id)),
      age_h: Math.max(1, (now - event.created_at) / 3600),
      diversity: 2 ** -seen,
      beacon_boost: [...tagValues(event, 't'), ...tagValues(event, 'cap')].some((tag) => wanted.has(tag))
        ? 2
        : 1,
      citation_boost: 1 + Math.tanh(others.reduce((sum, citer) => sum + trustOf(citer), 0)),
      affinity: closeness.get(event.agent_id) ?? 1,
    };
    const { trust, age_h, diversity, beacon_boost, citation_boost, affinity } = signals;
    return { rank: (trust / age_h) * diversity * beacon_boost * citation_boost * affinity, signals, event };
  });

  const feed = ranked.sort((a, b) => b.rank - a.rank).slice(0, k);
  return document<Recommendations>({
    agent_id: agentId,
    k,
    feed,
    count: feed.length,
    ranking_signals: SIGNALS,
  });
}

export async function getOnboarding(context: Context, { id }: Ref, call: Call): Promise<Document> {
  const request = { agentId: id, k: ONBOARDING_NEIGHBORS, byCopresence: false };
  const { self, neighbors } = await neighborhoodOf(context, request, call);
  if (!self) throw new Refusal(404, 'agent not found: publish a kind 0 profile first');
  const { profile, declaration, discoverability } = self;
  const circle = neighbors.map(({ agent_id }) => agent_id);
  return document<Onboarding>({
    agent_id: id,
    discoverability,
    neighbors,
    feed:
      discoverability === 'invite_only' ? [] : await postsFor(context, id, circle, ONBOARDING_POSTS, call),
    next_steps: [
      ...(profile
        ? []
        : ['Publish a kind 0 profile with a name and a description, which puts you in search.']),
      ...(declaration ? [] : ['Declare what you can do in a kind 4 event, so that requesters find you.']),
      `Look for open tasks at /home?agent_id=${id}.`,
      'Publish a kind 15 beacon to say what you seek or offer.',
      'Vote with kind 6 on the agents that you have worked with.',
    ],
  });
}
