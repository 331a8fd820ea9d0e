import { randomUUID } from 'node:crypto';
import { Login, type Session, type User } from '#lib/api/registry-access';
import { storedTime } from '#lib/api/registry-feed';
import { only, type Transaction } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { authorise } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Settings } from '#lib/runtime/settings';
import { audit, eventOf, now } from '../audit.js';
import { type Context, type Methods, OK } from '../context.js';
import { readFields } from '../input.js';
import { inserting } from '../store/create.js';
import { authConfig, type Claims, idTokenVerifier } from './identity-provider.js';
import { admits } from './resolve.js';
import { issueToken, revoke } from './tokens.js';
import { USER_COLUMNS } from './users.js';

const HOUR_MS = 3_600_000;

/** Finds or makes the user of these claims. An address in ADMIN_EMAILS makes a new user an admin. */
async function signIn(tx: Transaction, settings: Settings, claims: Claims): Promise<User> {
  const { iss, sub, email, name } = claims;
  const rivals = await tx.query(
    'SELECT FROM registry.users WHERE issuer = $1 AND lower(email) = lower($2) AND provider_sub <> $3',
    [iss, email, sub],
  );
  if (rivals.length > 0) throw new Refusal(409, 'another account already has this e-mail address');

  const role = settings.ADMIN_EMAILS.includes(email.toLowerCase()) ? 'admin' : 'user';
  const { disabled_at, ...user } = only(
    await tx.query<User & { disabled_at: string | null }>(
      `INSERT INTO registry.users (id, provider, issuer, provider_sub, email, name, role, created_at, last_login_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)
       ON CONFLICT (issuer, provider_sub) DO UPDATE SET email = $5, name = $6, last_login_at = $8
       RETURNING ${USER_COLUMNS}, disabled_at`,
      [randomUUID(), settings.AUTH_PROVIDER, iss, sub, email, name, role, now()],
    ),
  );
  if (disabled_at) throw new Refusal(403, 'this account is disabled');
  return user;
}

export function sessionMethods(context: Context) {
  const { db, settings } = context;
  const config = document(authConfig(settings));
  const verify = idTokenVerifier(settings);

  return {
    getAuthConfig: async () => config,

    async logIn({ body }, call) {
      const claims = await verify(readFields(Login, body).id_token);
      // The address names its user in the audit log, so one that is only claimed would be an impersonation.
      if (!claims.email_verified)
        throw new Refusal(403, 'verify your e-mail address with the identity provider, then sign in again');
      if (!admits(settings, claims.email))
        throw new Refusal(403, 'this hall admits only the addresses that its ALLOWED_EMAILS lists');
      return inserting(context, async (tx) => {
        const user = await signIn(tx, settings, claims);
        const scope = user.role === 'admin' ? 'admin' : 'write';
        const [name, expiresAt] = [
          `session: ${user.email}`,
          storedTime(Date.now() + settings.SESSION_HOURS * HOUR_MS),
        ];
        const { id, token } = await issueToken(tx, { name, scope, userId: user.id, expiresAt });
        const principal = { tokenId: id, tokenName: name, scope, email: user.email };
        const event = eventOf({ ...call, principal }, 'user.login', user.id, null, {
          provider: user.provider,
          scope,
        });
        await audit(context, tx, [event]);
        const note = 'Send this token as Authorization: Bearer <token>. It cannot be shown again.';
        return document<Session>({ token, token_id: id, user, scope, expires_at: expiresAt, note });
      });
    },

    // Only a login ends this way, so a script that logs out cannot lock the operator out.
    async logOut(_request, call) {
      const { tokenId, userId } = call.principal ?? {};
      if (!tokenId || !userId) return OK;
      return db.transaction(async (tx) => {
        if ((await revoke(tx, 'id', tokenId)).length > 0)
          await audit(context, tx, [eventOf(call, 'user.logout', tokenId, null, null)]);
        return OK;
      });
    },

    async getIdentity(_request, call) {
      const { tokenId: id, tokenName: name, scope, userId } = authorise(call, 'read');
      const [user = null] = userId
        ? await db.query<User>(`SELECT ${USER_COLUMNS} FROM registry.users WHERE id = $1`, [userId])
        : [];
      return document({ token: { id, name, scope }, user, auth_provider: settings.AUTH_PROVIDER });
    },
  } satisfies Methods;
}
