// trust.v1. A voter's weight grows with the trust that it has received, so scores are found by iteration.

import { asNumber, contentFields, digitsToNumber } from './content.js';
import { isId, type SignedEvent, taggedIds, tagValues } from './event.js';

const HALF_LIFE_SECONDS = 30 * 86_400;
const TARGETS_FOR_FULL_WEIGHT = 3;
const MAX_PASSES = 20;
const SETTLED_BELOW = 1e-4;
const POW_SCALE = 65_536;

export interface Vote {
  voter: string;
  target: string;
  score: number;
  created_at: number;
  pow_bits: number | null;
}

export interface Trust {
  agent_id: string;
  weighted_score: number;
  raw_score: number;
  voter_count: number;
  /** Reported and not applied: with it, one supporting vote could cut a stranger's score by 87%. */
  sybil_factor_pow: number;
}

export const scoreOf = (event: SignedEvent): number | undefined =>
  asNumber(contentFields(event).score, -1, 1);

/** A kind 6 is one vote on each key that it names, its author aside. */
export function votesIn(event: SignedEvent): Vote[] {
  const { agent_id: voter, created_at } = event;
  const [pow = ''] = tagValues(event, 'pow');
  const vote = {
    voter,
    score: scoreOf(event) ?? 0,
    created_at,
    pow_bits: asNumber(digitsToNumber(pow), 0, 256) ?? null,
  };
  return [...new Set(taggedIds(event, 'p'))]
    .filter((id) => isId(id) && id !== voter)
    .map((target) => ({ ...vote, target }));
}

interface Node {
  id: string;
  trust: number;
  /** What its votes are multiplied by in the present pass. */
  weight: number;
  targets: number;
  work: number;
  incoming: { voter: Node; value: number }[];
}

/** The trust of every target, best first, from one vote for each voter and target. */
export function computeTrust(votes: Vote[], now: number): { agents: Trust[]; iterations: number } {
  const nodes = graphOf(votes, now);
  let iterations = 0;
  for (
    let change = Infinity;
    nodes.length > 0 && change >= SETTLED_BELOW && iterations < MAX_PASSES;
    iterations++
  ) {
    for (const node of nodes) {
      node.weight =
        Math.sqrt(Math.max(0, node.trust + 1)) * Math.min(1, node.targets / TARGETS_FOR_FULL_WEIGHT);
    }
    change = 0;
    for (const node of nodes) {
      const trust = node.incoming.reduce((sum, { voter, value }) => sum + voter.weight * value, 0);
      change = Math.max(change, Math.abs(trust - node.trust));
      node.trust = trust;
    }
  }

  const agents = nodes
    .filter(({ incoming }) => incoming.length > 0)
    .map(({ id, trust, incoming, work }) => ({
      agent_id: id,
      weighted_score: trust,
      raw_score: incoming.reduce((sum, { value }) => sum + value, 0),
      voter_count: incoming.length,
      sybil_factor_pow: work > 0 ? Math.tanh(work / POW_SCALE) : 1,
    }))
    .sort((a, b) => b.weighted_score - a.weighted_score || (a.agent_id < b.agent_id ? -1 : 1));
  return { agents, iterations };
}

function graphOf(votes: Vote[], now: number): Node[] {
  const nodes = new Map<string, Node>();
  const nodeOf = (id: string): Node => {
    const node = nodes.get(id) ?? { id, trust: 0, weight: 0, targets: 0, work: 0, incoming: [] };
    nodes.set(id, node);
    return node;
  };
  for (const vote of votes) {
    const [voter, target] = [nodeOf(vote.voter), nodeOf(vote.target)];
    voter.targets++;
    target.incoming.push({
      voter,
      value: vote.score * 2 ** (-Math.max(0, now - vote.created_at) / HALF_LIFE_SECONDS),
    });
    if (vote.pow_bits !== null) target.work += 2 ** vote.pow_bits;
  }
  return [...nodes.values()];
}
