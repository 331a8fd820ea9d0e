import { z } from 'zod';
import { HexId } from '#lib/api/fields';
import { creditOf, type Statement } from '#lib/api/tasks';
import type { Balances } from '#lib/api/transparency';
import { type Account, emptyAccount } from '#lib/protocol/book';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import { unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref, RefPageRequest } from '#proto/common/v1/common';
import type { ListBalancesRequest } from '#proto/ledger/v1/ledger';
import { ACCOUNT_COLUMNS } from './book-store.js';
import type { Context } from './context.js';

type Line = Statement['entries'][number] & { line: number };

const Cursor = z.tuple([z.int(), z.int32()]);

export async function getAccount({ db, log }: Context, { id }: Ref, call: Call): Promise<Account> {
  await log.catchUp(call);
  const [account] = await db.query<Account>(
    `SELECT ${ACCOUNT_COLUMNS} FROM ledger.accounts WHERE agent_id = $1`,
    [id],
  );
  return account ?? emptyAccount();
}

// One query, so that the balance is the one after the newest entry.
const STATEMENT = `
  SELECT ${ACCOUNT_COLUMNS}, (
    SELECT coalesce(json_agg(lines ORDER BY seq DESC, line DESC), '[]') FROM (
      SELECT seq, line, received_at, task_id, role, amount, balance, reversal FROM ledger.journal
      WHERE agent_id = $1 AND (seq, line) < ($2, $3) ORDER BY seq DESC, line DESC LIMIT $4
    ) lines
  ) AS lines
  FROM ledger.accounts WHERE agent_id = $1`;

export async function getStatement(
  { db, log }: Context,
  request: RefPageRequest,
  call: Call,
): Promise<Document> {
  const { id: agentId, limit } = request;
  const before = readCursor(request.cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  await log.catchUp(call);
  const [account] = await db.query<Account & { lines: Line[] }>(STATEMENT, [agentId, ...before, limit + 1]);
  const { rows, nextCursor } = pageOf(account?.lines ?? [], limit, ({ seq, line }) => [seq, line]);
  const entries = rows.map(({ line, ...entry }) => entry);
  const credit = creditOf(agentId, account ?? emptyAccount());
  return document<Statement>({ ...credit, entries, next_cursor: nextCursor ?? null }, nextCursor);
}

const AgentCursor = z.tuple([HexId]);

// Worked back from the balance that is reported now, so that an audit of the past also vouches for the present.
const BALANCES = `
  SELECT agent_id, balance - (
    SELECT coalesce(sum(amount), 0) FROM ledger.journal j WHERE j.agent_id = a.agent_id AND j.seq > $1
  ) AS balance
  FROM ledger.accounts a WHERE agent_id > $2 ORDER BY agent_id LIMIT $3`;

export async function listBalances(
  { db, log }: Context,
  request: ListBalancesRequest,
  call: Call,
): Promise<Document> {
  const { atSeq = Number.MAX_SAFE_INTEGER, limit } = request;
  const [after = ''] = readCursor(request.cursor, AgentCursor) ?? [];
  await log.catchUp(call);
  if (call.stale && request.atSeq !== undefined && (await log.position()) < atSeq)
    throw unavailable('the ledger is catching up');
  const fetched = await db.query<Balances['balances'][number]>(BALANCES, [atSeq, after, limit + 1]);
  const { rows, nextCursor } = pageOf(fetched, limit, ({ agent_id }) => [agent_id]);
  return document<Balances>({ balances: rows }, nextCursor);
}
