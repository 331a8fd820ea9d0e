import { z } from 'zod';
import { HexId } from '#lib/api/fields';
import type { AgentTrust, TrustGraph } from '#lib/api/trust';
import { cursorOf, document, pageOf, readCursor } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, PageRequest, RefPageRequest } from '#proto/common/v1/common';
import type { Context } from '../context.js';

const VoterCursor = z.tuple([HexId]);
const RankCursor = z.tuple([z.int().min(0)]);

export async function getTrust(
  { db, trust }: Context,
  { id: agentId, limit, cursor }: RefPageRequest,
  call: Call,
): Promise<Document> {
  const [after = ''] = readCursor(cursor, VoterCursor) ?? [];
  const { byId, iterations } = await trust(call);
  const fetched = await db.query<AgentTrust['votes'][number]>(
    'SELECT voter, score, created_at FROM ledger.current_votes WHERE target = $1 AND voter > $2 ORDER BY voter LIMIT $3',
    [agentId, after, limit + 1],
  );
  const { rows: votes, nextCursor } = pageOf(fetched, limit, ({ voter }) => [voter]);
  const {
    raw_score = 0,
    weighted_score = 0,
    voter_count = 0,
    sybil_factor_pow = 1,
  } = byId.get(agentId) ?? {};
  const scores = { score_in: raw_score, weighted_score, voter_count, iterations, sybil_factor_pow };
  return document<AgentTrust>({ agent_id: agentId, ...scores, votes }, nextCursor);
}

export async function getTrustGraph(
  { trust }: Context,
  { limit, cursor }: PageRequest,
  call: Call,
): Promise<Document> {
  const [start] = readCursor(cursor, RankCursor) ?? [0];
  const { agents } = await trust(call);
  const end = start + limit;
  return document<TrustGraph>(
    { agents: agents.slice(start, end), algo: 'trust.v1' },
    end < agents.length ? cursorOf([end]) : undefined,
  );
}
