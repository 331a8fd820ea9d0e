import { z } from 'zod';
import type { Invocation, Invocations } from '#lib/api/invocations';
import { storedTime } from '#lib/api/registry-feed';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import type { Document } from '#proto/common/v1/common';
import type { ListInvocationsRequest } from '#proto/registry/v1/invocations';
import type { InvocationContext } from './context.js';
import { AGENT_TICK } from './rollups.js';

type Row = Omit<Invocation, 'created_at'> & { tick: number };

const Cursor = z.tuple([z.int()]);

const NEWEST = `
  SELECT tick, id, status, latency_ms, mode, authenticated, payload_size, response_size, error_msg, caller_agent_id
  FROM registry.invocations WHERE agent_id = $1 AND ${AGENT_TICK} < $2 ORDER BY ${AGENT_TICK} DESC LIMIT $3`;

export async function listInvocations(
  { db, agents }: InvocationContext,
  { agentId, limit, cursor }: ListInvocationsRequest,
): Promise<Document> {
  const { id } = await agents.get(agentId);
  const [before] = readCursor(cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER];
  const { rows, nextCursor } = pageOf(
    await db.query<Row>(NEWEST, [id, before, limit + 1]),
    limit,
    ({ tick }) => [tick],
  );
  const invocations = rows.map(({ tick, ...row }) => ({ ...row, created_at: storedTime(tick / 1000) }));
  return document<Invocations>({ agent_id: id, invocations, total: rows.length }, nextCursor);
}
