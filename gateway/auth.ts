import type { IncomingMessage } from 'node:http';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Runtime } from '#lib/runtime/service';
import type { Route } from './route.js';

type Authenticator = (req: IncomingMessage, call: Call) => Promise<void>;

export const bearerToken = (req: IncomingMessage): string | undefined =>
  /^Bearer +(\S.*)$/i.exec(req.headers.authorization ?? '')?.[1];

/** What a request must pass before its route's handler. Undefined where tokens play no part. */
export function authenticatorOf(route: Route, runtime: Runtime<'registry'>): Authenticator | undefined {
  const { auth, path } = route;
  if (auth === 'never' || path === '/health') return undefined;
  const isOpen = auth === undefined || auth === 'optional';
  const needed = isOpen && runtime.settings.PRIVATE ? 'read' : auth;
  if (needed === undefined) return undefined;

  return async (req, call) => {
    const token = bearerToken(req);
    if (token) call.principal = (await runtime.services.registry.resolveToken({ token }, call)).principal;
    if (needed !== 'optional') authorise(call, needed);
  };
}
