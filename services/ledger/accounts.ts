import { z } from 'zod';
import { creditOf, type Statement } from '#lib/api/tasks';
import { type Account, emptyAccount } from '#lib/protocol/book';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { GetStatementRequest } from '#proto/ledger/v1/ledger';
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
  request: GetStatementRequest,
  call: Call,
): Promise<Document> {
  const { agentId, limit } = request;
  const before = readCursor(request.cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  await log.catchUp(call);
  const [account] = await db.query<Account & { lines: Line[] }>(STATEMENT, [agentId, ...before, limit + 1]);
  const { rows, nextCursor } = pageOf(account?.lines ?? [], limit, ({ seq, line }) => [seq, line]);
  const entries = rows.map(({ line, ...entry }) => entry);
  const credit = creditOf(agentId, account ?? emptyAccount());
  return document<Statement>({ ...credit, entries, next_cursor: nextCursor ?? null }, nextCursor);
}
