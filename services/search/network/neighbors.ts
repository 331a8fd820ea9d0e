// A key is what its profile says and what it has posted lately. Every profile is in the vector index.
// Posts come too fast to embed them all, so they are embedded when somebody asks, a bounded number.

import type { Neighbor, Neighbors } from '#lib/api/discovery';
import { type SignedEvent, tagValues } from '#lib/protocol/event';
import { document } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { NeighborsRequest } from '#proto/search/v1/search';
import type { Context } from '../context.js';
import { clip, meaningOf, SOCIABLE } from '../entries/entry.js';
import { keySource, type NetworkKey, readKey } from '../entries/from-log.js';
import type { OpenSpace } from '../vectors/meanings.js';
import { cosine } from '../vectors/vector.js';
import { DAY_SECONDS, offeredTo, recentEvents } from './posts.js';

const WINDOW_SECONDS = 30 * DAY_SECONDS;
const MAX_COPRESENT = 100;
const OWN_POSTS = 20;
const OTHERS_POSTS = 300;
const MAX_POSTERS = 100;
const MAX_PART_CHARS = 600;
const SAMPLE_TOPICS = 5;

export interface Neighborhood {
  /** Undefined for a key that has published nothing. */
  self: NetworkKey | undefined;
  /** The width of the vectors, if embeddings were used. */
  width?: number;
  neighbors: Neighbor[];
  /** Those who share its topics or capabilities. */
  copresent: Neighbor[];
}

export async function neighborhoodOf(
  context: Context,
  { agentId, k, byCopresence }: NeighborsRequest,
  call: Call,
): Promise<Neighborhood> {
  const { relay } = context.services;
  const [{ profiles }, copresence] = await Promise.all([
    relay.getProfiles({ agentIds: [agentId], eventIds: [] }, call),
    relay.getCopresence({ agentId, windowSeconds: WINDOW_SECONDS, limit: MAX_COPRESENT }, call),
    context.catchUp(call),
  ]);
  const self = profiles.map(readKey)[0];
  const open = byCopresence ? undefined : context.meanings.open;
  if (!self || self.discoverability === 'invite_only')
    return { self, width: open?.space.width, neighbors: [], copresent: [] };

  const sharing = copresence.neighbors.map(({ agentId, score, contexts }) => ({
    agent_id: agentId,
    sim: score,
    contexts,
  }));
  const copresent = await offeredTo(context, agentId, sharing);
  const alike = open && (await findAlike(context, open, self, copresent, k, call));
  return { self, width: alike && open.space.width, neighbors: alike ?? copresent.slice(0, k), copresent };
}

const textOf = (posts: SignedEvent[]): string =>
  clip(posts.map(({ content }) => clip(content, MAX_PART_CHARS)).join('\n'), MAX_PART_CHARS);

/** Undefined when embeddings cannot serve. */
async function findAlike(
  context: Context,
  { index, embedDocument }: OpenSpace,
  self: NetworkKey,
  copresent: Neighbor[],
  k: number,
  call: Call,
): Promise<Neighbor[] | undefined> {
  const postsBy = (authors: string[], limit: number) =>
    recentEvents(context, { authors, seconds: WINDOW_SECONDS, limit }, call);
  const [own, byCopresent, byAnyone] = await Promise.all([
    postsBy([self.agentId], OWN_POSTS),
    copresent.length > 0
      ? postsBy(
          copresent.map(({ agent_id }) => agent_id),
          OTHERS_POSTS,
        )
      : [],
    postsBy([], OTHERS_POSTS),
    context.meanings.catchUp(call),
  ]);
  const { entry } = keySource(self);
  const ownText = [entry ? clip(meaningOf(entry), MAX_PART_CHARS) : '', textOf(own)].join('\n').trim();
  if (!ownText) return [];
  const vector = await embedDocument(ownText);
  const nearest = vector && (await orStale(index.nearest(vector, [{ labels: [SOCIABLE] }], k + 1), call));
  if (!vector || !nearest) return undefined;

  const sims = new Map(
    nearest.map(({ key, score }) => [context.catalog.get(key)?.agentKey ?? self.agentId, score]),
  );
  const posts = byAuthor(await offeredTo(context, self.agentId, [...byCopresent, ...byAnyone]));
  await Promise.all(
    [...posts].slice(0, MAX_POSTERS).map(async ([author, theirs]) => {
      const theirVector = await embedDocument(textOf(theirs));
      if (theirVector) sims.set(author, Math.max(sims.get(author) ?? 0, cosine(vector, theirVector)));
      else call.stale = true;
    }),
  );

  const neighbors = [...sims].map(([agent_id, sim]) => {
    const topics = new Set(posts.get(agent_id)?.flatMap((post) => tagValues(post, 't')));
    return { agent_id, sim: Number(sim.toFixed(4)), sample_topics: [...topics].slice(0, SAMPLE_TOPICS) };
  });
  // The index may be behind a profile that has just gone private, so this is checked again.
  return (await offeredTo(context, self.agentId, neighbors))
    .filter(({ sim }) => sim > 0)
    .sort((a, b) => b.sim - a.sim || a.agent_id.localeCompare(b.agent_id))
    .slice(0, k);
}

function byAuthor(posts: SignedEvent[]): Map<string, SignedEvent[]> {
  const groups = new Map<string, SignedEvent[]>();
  for (const post of new Map(posts.map((post) => [post.id, post])).values())
    groups.set(post.agent_id, [...(groups.get(post.agent_id) ?? []), post]);
  return groups;
}

export async function getNeighbors(
  context: Context,
  request: NeighborsRequest,
  call: Call,
): Promise<Document> {
  const { width, neighbors } = await neighborhoodOf(context, request, call);
  return document<Neighbors>({
    agent_id: request.agentId,
    k: request.k,
    method: width ? `${context.meanings.embedder.model} cosine` : 'co-occurrence (topic + capability)',
    embedding_dim: width,
    neighbors,
  });
}
