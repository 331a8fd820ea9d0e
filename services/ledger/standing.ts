// What search shows beside a key, and filters on.

import type { Call } from '#lib/runtime/rpc/contract';
import type {
  FindStandingRequest,
  GetStandingsRequest,
  StandingMatches,
  Standings,
} from '#proto/ledger/v1/ledger';
import type { Context } from './context.js';
import { trustOf } from './trust/scores.js';

export async function getStandings(
  { db, trust }: Context,
  { agentIds }: GetStandingsRequest,
  call: Call,
): Promise<Standings> {
  const scores = await trust(call);
  const rows = await db.query<{ agent_id: string; tasks: number }>(
    'SELECT agent_id, verified_provider_tasks AS tasks FROM ledger.accounts WHERE agent_id = ANY ($1::text[])',
    [agentIds],
  );
  const tasks = new Map(rows.map((row) => [row.agent_id, row.tasks]));
  return {
    standings: agentIds.map((agentId) => ({
      agentId,
      trust: trustOf(scores, agentId),
      verifiedProviderTasks: tasks.get(agentId) ?? 0,
    })),
  };
}

export async function findStanding(
  { db, trust }: Context,
  request: FindStandingRequest,
  call: Call,
): Promise<StandingMatches> {
  const { minTrust = -Infinity, minTasks = 0 } = request;
  const scores = await trust(call);
  const isTrusted = (agentId: string) => trustOf(scores, agentId) >= minTrust;
  if (minTasks > 0) {
    const rows = await db.query<{ agent_id: string }>(
      'SELECT agent_id FROM ledger.accounts WHERE verified_provider_tasks > 0 AND verified_provider_tasks >= $1',
      [minTasks],
    );
    return { isExclusion: false, agentIds: rows.map(({ agent_id }) => agent_id).filter(isTrusted) };
  }
  const isExclusion = minTrust <= 0;
  return {
    isExclusion,
    agentIds: [...scores.byId.keys()].filter((agentId) => isTrusted(agentId) !== isExclusion),
  };
}
