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
  let latest: { version: number; minute: number; scores: Scores } | undefined;
  let fading: Promise<unknown> | undefined;
  const minuteNow = () => Math.floor(log.now() / 60);
  const readVersion = shared(
    async () => only(await db.query<{ seq: number }>('SELECT seq FROM ledger.votes_version')).seq,
  );

  const refresh = shared(async () => {
    const [now, minute, version] = [log.now(), minuteNow(), await readVersion()];
    if (latest?.version === version && latest.minute === minute) return latest.scores;

    const { votes } = only(await db.query<{ votes: string }>(VOTES));
    const { agents, iterations } = await computeOnWorker({ votes, now });
    const total = agents.reduce((sum, { weighted_score }) => sum + Math.max(0, weighted_score), 0);
    const byId = new Map(agents.map((agent) => [agent.agent_id, agent]));
    latest = { version, minute, scores: { agents, iterations, total, byId } };
    return latest.scores;
  });

  async function current(call: Call): Promise<Scores> {
    await log.catchUp(call);
    const version = await readVersion();
    if (latest?.version !== version || latest.minute < minuteNow() - 1) return refresh();
    // Votes fade over weeks, so nobody waits for one minute's worth. After a failure, the next reader tries again.
    if (latest.minute < minuteNow() && !fading)
      fading = refresh()
        .catch(() => {})
        .finally(() => {
          fading = undefined;
        });
    return latest.scores;
  }

  return async (call) => {
    const scores = current(call);
    return (await orStale(scores, call)) ?? latest?.scores ?? scores;
  };
}
