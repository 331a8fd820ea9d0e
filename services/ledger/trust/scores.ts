import type { Trust } from '#lib/protocol/trust';
import { only } from '#lib/runtime/database/database';
import { orStale } from '#lib/runtime/feed/stale';
import { shared } from '#lib/runtime/merge';
import type { Call } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import { startWorkers } from '#lib/runtime/workers';
import type { Log } from '../follow-log.js';
import type compute from './compute.js';

export interface Scores {
  /** Best first. */
  agents: Trust[];
  byId: Map<string, Trust>;
  iterations: number;
  /** The sum of all positive trust. */
  total: number;
}

const VOTES = `SELECT coalesce(json_agg(json_build_array(voter, target, score, created_at, pow_bits)), '[]')::text AS votes
  FROM (SELECT * FROM ledger.current_votes ORDER BY target, voter) ordered`;

export const trustOf = ({ byId }: Scores, agentId: string): number => byId.get(agentId)?.weighted_score ?? 0;

/** Everyone's trust, computed off the event loop, and again only when the votes or the minute have changed. */
export function trustScores(
  { db, lifetime }: ServiceRuntime<'relay'>,
  log: Log,
): (call: Call) => Promise<Scores> {
  const computeOnWorker = startWorkers<typeof compute>(
    new URL('./compute.js', import.meta.url),
    { min: 0, max: 1 },
    lifetime,
  );
  let latest: { key: string; scores: Scores } | undefined;

  const refresh = shared(async () => {
    const now = log.now();
    const { seq } = only(await db.query<{ seq: number }>('SELECT seq FROM ledger.votes_version'));
    const key = `${seq} ${Math.floor(now / 60)}`;
    if (latest?.key === key) return latest.scores;

    const { votes } = only(await db.query<{ votes: string }>(VOTES));
    const { agents, iterations } = await computeOnWorker({ votes, now });
    const total = agents.reduce((sum, { weighted_score }) => sum + Math.max(0, weighted_score), 0);
    latest = {
      key,
      scores: { agents, iterations, total, byId: new Map(agents.map((agent) => [agent.agent_id, agent])) },
    };
    return latest.scores;
  });

  return async (call) => {
    const current = log.catchUp(call).then(refresh);
    return (await orStale(current, call)) ?? latest?.scores ?? current;
  };
}
