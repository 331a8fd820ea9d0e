// The gateway says who is calling. The service that owns a record decides, with these, what they may do.

import type { Principal } from '#proto/transport/v1/transport';
import { Refusal } from './refusal.js';
import type { Call } from './rpc/contract.js';

export type { Principal };

/** Lowest first. Each includes those before it. */
export const SCOPES = ['read', 'write', 'admin'] as const;

export type Scope = (typeof SCOPES)[number];

export interface Owned {
  owner_user_id: string;
  /** The token that manages a record which no user owns. */
  owner_token_id: string | null;
}

export const hasScope = ({ principal }: Call, scope: Scope): boolean =>
  principal !== undefined && SCOPES.indexOf(principal.scope as Scope) >= SCOPES.indexOf(scope);

/** The caller, or a 401 or 403. */
export function authorise(call: Call, scope: Scope): Principal {
  const { principal } = call;
  if (!principal) throw new Refusal(401, 'a valid token is needed: send Authorization: Bearer <token>');
  if (hasScope(call, scope)) return principal;
  throw new Refusal(403, `this needs a token with ${scope} scope, and yours has ${principal.scope}`);
}

/** Admins own everything. */
export function owns(call: Call, { owner_user_id, owner_token_id }: Owned): boolean {
  if (!call.principal || !hasScope(call, 'write')) return false;
  const { userId, tokenId } = call.principal;
  return hasScope(call, 'admin') || userId === owner_user_id || tokenId === owner_token_id;
}

export function authoriseOwner(call: Call, record: Owned): void {
  authorise(call, 'write');
  if (!owns(call, record)) throw new Refusal(403, 'only its owner or an admin may do this');
}
