import { hasScope } from '#lib/runtime/principal';
import { SlidingWindow } from '#lib/runtime/rate-limit';
import { Refusal } from '#lib/runtime/refusal';
import { type Api, type Handler, handlerOf } from '#lib/runtime/rpc/contract';
import type { Settings } from '#lib/runtime/settings';
import type { RegistryServiceDefinition } from '#proto/registry/v1/registry';
import type { Methods } from './context.js';

/** What someone other than an admin can use to make the registry store or dial. */
const LIMITED = [
  ...['createAgent', 'importAgent', 'updateAgent', 'refreshAgent'],
  ...['createMcpServer', 'importMcpServer', 'updateMcpServer', 'logIn'],
] as (keyof Methods)[];

type Registry = Api<RegistryServiceDefinition>;

/** Holds each user, token or anonymous address to RATE_LIMIT_PER_IP such calls a minute. Admins are exempt. */
export function withRateLimits(methods: Registry, { RATE_LIMIT_PER_IP: limit }: Settings): Registry {
  const window = new SlidingWindow(limit, 60_000);
  const limited =
    (handle: Handler): Handler =>
    async (request, call) => {
      const caller = call.principal?.userId ?? call.principal?.tokenId ?? call.address;
      const retryAfterSeconds = hasScope(call, 'admin') ? 0 : window.take(caller);
      if (retryAfterSeconds > 0)
        throw new Refusal(429, `more than ${limit} changes a minute`, { retryAfterSeconds });
      return handle(request, call);
    };
  return {
    ...methods,
    ...Object.fromEntries(LIMITED.map((name) => [name, limited(handlerOf(methods, name))])),
  };
}
