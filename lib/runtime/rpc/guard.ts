import { log } from '../log.js';
import { gauge, timings } from '../metrics.js';
import { Refusal, unavailable } from '../refusal.js';
import { SpanKind, tracedWithin } from '../telemetry.js';
import { type Api, type Call, type Contract, handlerOf, mapMethods } from './contract.js';

const MAX_CALLS_IN_FLIGHT = 4096;

/** What every call gets, direct or over gRPC: a span, a timing, a bound on load, and errors that are safe to show. */
export function guard<C extends Contract>(service: string, contract: C, api: Api<C>): Api<C> {
  let inFlight = 0;
  gauge('calls_in_flight', { service }, () => inFlight);

  return mapMethods(contract, (method, key) => {
    const handle = handlerOf(api, key);
    const name = `${service}.${method.name}`;

    async function answer(request: unknown, call: Call): Promise<unknown> {
      const stopTimer = timings?.calls.startTimer();
      let status = 200;
      try {
        if (++inFlight > MAX_CALLS_IN_FLIGHT) throw unavailable(`the ${service} service is overloaded`);
        return await handle(request, call);
      } catch (err) {
        status = err instanceof Refusal ? err.status : 500;
        if (err instanceof Refusal) throw err;
        log.error({ err, request_id: call.requestId }, `${name} failed`);
        throw new Refusal(500, 'internal error');
      } finally {
        inFlight--;
        stopTimer?.({ service, method: method.name, status });
      }
    }
    return (request, call) =>
      tracedWithin(name, { kind: SpanKind.SERVER, traceparent: call.traceparent }, () =>
        answer(request, call),
      );
  });
}
