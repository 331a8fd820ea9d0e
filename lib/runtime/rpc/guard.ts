import { log } from '../log.js';
import { Refusal, unavailable } from '../refusal.js';
import { SpanKind, traced } from '../telemetry.js';
import { type Api, type Contract, handlerOf, mapMethods } from './contract.js';

const MAX_CALLS_IN_FLIGHT = 4096;

/** What every call gets, direct or over gRPC: a span, a bound on load, and errors that are safe to show. */
export function guard<C extends Contract>(service: string, contract: C, api: Api<C>): Api<C> {
  let inFlight = 0;
  return mapMethods(contract, (method, key) => {
    const handle = handlerOf(api, key);
    const name = `${service}.${method.name}`;
    return async (request, call) => {
      if (inFlight >= MAX_CALLS_IN_FLIGHT) throw unavailable(`the ${service} service is overloaded`);
      inFlight++;
      try {
        return await traced(name, { kind: SpanKind.SERVER, traceparent: call.traceparent }, () =>
          handle(request, call),
        );
      } catch (err) {
        if (err instanceof Refusal) throw err;
        log.error({ err, request_id: call.requestId }, `${name} failed`);
        throw new Refusal(500, 'internal error');
      } finally {
        inFlight--;
      }
    };
  });
}
