import { hash, randomUUID } from 'node:crypto';
import { BOOTSTRAP_NAME } from '#lib/api/registry-access';
import { storedTime } from '#lib/api/registry-feed';
import { merged } from '#lib/runtime/merge';
import type { Principal } from '#lib/runtime/principal';
import { required, type Settings } from '#lib/runtime/settings';
import { now } from '../audit.js';
import type { Context } from '../context.js';

/** `last_used_at` is this coarse, so that using a token seldom costs a write. */
const LAST_USED_STEP_MS = 60_000;

interface TokenRow {
  id: string;
  hash: string;
  name: string;
  scope: string;
  last_used_at: string | null;
  user_id: string | null;
  email: string | null;
}

export const hashOf = (token: string): string => hash('sha256', token);

/** Whether this address may sign in. Anyone's may, until the hall is private or has a list. */
export function admits({ PRIVATE, ALLOWED_EMAILS, ADMIN_EMAILS }: Settings, email: string): boolean {
  if (!PRIVATE && ALLOWED_EMAILS.length === 0) return true;
  const address = email.toLowerCase();
  const domain = address.slice(address.lastIndexOf('@') + 1);
  const isListed = ALLOWED_EMAILS.some((item) => [address, domain, `@${domain}`].includes(item));
  return isListed || ADMIN_EMAILS.includes(address);
}

/** Makes ADMIN_TOKEN the bootstrap token, in place of any earlier value and whether or not that was revoked. */
export async function installBootstrapToken({ db, settings }: Context): Promise<void> {
  const digest = hashOf(required(settings, 'ADMIN_TOKEN'));
  await db.commit([
    // Replicas may start at once.
    { sql: 'LOCK TABLE registry.tokens IN SHARE ROW EXCLUSIVE MODE' },
    // The operator may have chosen a token that was issued here.
    { sql: `DELETE FROM registry.tokens WHERE hash = $1 AND name <> '${BOOTSTRAP_NAME}'`, params: [digest] },
    {
      sql: `INSERT INTO registry.tokens (id, hash, name, scope, created_at) VALUES ($1, $2, '${BOOTSTRAP_NAME}', 'admin', $3)
        ON CONFLICT (name) WHERE name = '${BOOTSTRAP_NAME}' DO UPDATE SET hash = $2, revoked_at = NULL`,
      params: [randomUUID(), digest, now()],
    },
  ]);
}

/** Nothing is cached, so a revocation holds at once on every replica. Concurrent calls share one query. */
export function tokenResolver({ db, settings }: Context): (token: string) => Promise<Principal | undefined> {
  async function resolveAll(tokens: string[]): Promise<(Principal | undefined)[]> {
    const hashes = tokens.map(hashOf);
    const rows = await db.query<TokenRow>(
      `SELECT id, hash, name, scope, last_used_at, user_id, email FROM registry.tokens
       LEFT JOIN LATERAL (SELECT email FROM registry.users WHERE id = user_id LIMIT 1) holder ON true
       WHERE hash = ANY ($1::text[]) AND revoked_at IS NULL AND coalesce(expires_at > $2, true)`,
      [[...new Set(hashes)], now()],
    );
    const valid = rows.filter(({ email }) => !email || admits(settings, email));
    await markUsed(valid);
    const principals = new Map(valid.map((row) => [row.hash, principalOf(row)]));
    return hashes.map((digest) => principals.get(digest));
  }

  async function markUsed(rows: TokenRow[]): Promise<void> {
    const recently = storedTime(Date.now() - LAST_USED_STEP_MS);
    const ids = rows.filter(({ last_used_at }) => (last_used_at ?? '') < recently).map(({ id }) => id);
    if (ids.length === 0) return;
    await db.query(
      `UPDATE registry.tokens SET last_used_at = $2
       WHERE id = ANY (ARRAY(SELECT id::text FROM registry.tokens WHERE id = ANY ($1::text[]) FOR UPDATE SKIP LOCKED))`,
      [ids, now()],
    );
  }

  return merged(resolveAll, { concurrency: 2 });
}

const principalOf = ({ id, name, scope, user_id, email }: TokenRow): Principal => ({
  tokenId: id,
  tokenName: name,
  scope,
  userId: user_id ?? undefined,
  email: email ?? undefined,
});
