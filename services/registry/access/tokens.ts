import { randomBytes, randomUUID } from 'node:crypto';
import { type CreatedToken, NewToken, type Tokens } from '#lib/api/registry-access';
import type { Transaction } from '#lib/runtime/database/database';
import { document, pageOf } from '#lib/runtime/document';
import { authorise } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import { audit, eventOf, now, seqBefore } from '../audit.js';
import { type Context, type Methods, OK } from '../context.js';
import { readFields } from '../input.js';
import { hashOf } from './resolve.js';

type TokenRow = Tokens['tokens'][number] & { seq: number };

interface Grant {
  name: string;
  scope: string;
  userId?: string;
  expiresAt?: string;
}

/** Makes a token, and stores only its hash. */
export async function issueToken(
  tx: Transaction,
  { name, scope, userId, expiresAt }: Grant,
): Promise<{ id: string; token: string }> {
  const [id, token] = [randomUUID(), `agk_${randomBytes(32).toString('base64url')}`];
  await tx.query(
    'INSERT INTO registry.tokens (id, hash, name, scope, user_id, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)',
    [id, hashOf(token), name, scope, userId, now(), expiresAt],
  );
  return { id, token };
}

export const revoke = (tx: Transaction, column: 'id' | 'user_id', id: string): Promise<unknown[]> =>
  tx.query(
    `UPDATE registry.tokens SET revoked_at = $2 WHERE ${column} = $1 AND revoked_at IS NULL RETURNING id`,
    [id, now()],
  );

export function tokenMethods(context: Context) {
  const { db } = context;
  return {
    async createToken({ body }, call) {
      authorise(call, 'admin');
      const { name, scope } = readFields(NewToken, body);
      return db.transaction(async (tx) => {
        const { id, token } = await issueToken(tx, { name, scope });
        await audit(context, tx, [eventOf(call, 'token.create', id, null, { name, scope })]);
        return document<CreatedToken>({
          id,
          name,
          scope,
          token,
          warning: 'Save this token now: it cannot be shown again.',
        });
      });
    },

    async listTokens({ limit, cursor }, call) {
      authorise(call, 'admin');
      const fetched = await db.query<TokenRow>(
        `SELECT seq, id, name, scope, created_at, expires_at, last_used_at, revoked_at FROM registry.tokens
         WHERE seq < $1 ORDER BY seq DESC LIMIT $2`,
        [seqBefore(cursor), limit + 1],
      );
      const { rows, nextCursor } = pageOf(fetched, limit, ({ seq }) => [seq]);
      return document<Tokens>({ tokens: rows.map(({ seq, ...token }) => token) }, nextCursor);
    },

    async revokeToken({ id }, call) {
      if (authorise(call, 'admin').tokenId === id) throw new Refusal(400, 'a token cannot revoke itself');
      return db.transaction(async (tx) => {
        const [token] = await tx.query<{ name: string; scope: string }>(
          'SELECT name, scope FROM registry.tokens WHERE id = $1',
          [id],
        );
        if (!token) throw new Refusal(404, 'token not found');
        if ((await revoke(tx, 'id', id)).length > 0)
          await audit(context, tx, [eventOf(call, 'token.revoke', id, token, null)]);
        return OK;
      });
    },
  } satisfies Methods;
}
