import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { z } from 'zod';
import type { AuthConfig, Identity as IdentitySchema } from '#lib/api/registry-access';
import { ask, keepToken } from './hall.js';

export type Identity = z.infer<typeof IdentitySchema>;

export interface Session {
  config: AuthConfig | undefined;
  /** What the hall says of the token. Undefined for a visitor. */
  identity: Identity | undefined;
}

export const SessionContext = createContext<Session>({ config: undefined, identity: undefined });

/** Decides what is offered. The hall decides what is allowed. */
export function useSession() {
  const { config, identity } = useContext(SessionContext);
  const isAdmin = identity?.token.scope === 'admin';
  const mayWrite = isAdmin || identity?.token.scope === 'write';
  // Which records a token without a user has made is known only to the hall.
  const mayChange = ({ owner_user_id }: { owner_user_id: string }) =>
    isAdmin || (mayWrite && (identity?.user?.id ?? owner_user_id) === owner_user_id);
  return { config, identity, isAdmin, mayWrite, mayChange };
}

/** Keeps a token only if the hall knows it. */
export async function signInWithToken(token: string, remember: boolean): Promise<void> {
  if (/[^ -~]/.test(token)) throw new Error('That is not a token: it has characters that no token has.');
  await ask('GET', '/v1/auth/me', undefined, { token });
  keepToken(token, remember);
}

/** Logging out revokes a token. That is right for a user's session, but other programs may share a pasted one. */
export async function signOut(identity: Identity): Promise<void> {
  try {
    if (identity.user) await ask('POST', '/v1/auth/logout');
  } finally {
    keepToken(undefined);
  }
}
