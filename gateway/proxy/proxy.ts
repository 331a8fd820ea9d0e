import { log } from '#lib/runtime/log';
import { Outbound } from '#lib/runtime/outbound/client';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import { send } from '../respond.js';
import type { Input } from '../route.js';
import { Exchange } from './exchange.js';
import { type Forward, forwarder } from './forward.js';
import { hopsOf } from './headers.js';

/** So that one hanging agent leaves room for the others. */
const AGENT_SHARE = 1 / 4;
/** An endpoint that leads back to the proxy would otherwise turn one call into its whole share. */
const MAX_HOPS = 3;

/** What the two proxy routes share: admission, the bound on calls under way, and recording. */
export class AgentProxy {
  readonly forward: Forward;
  readonly #runtime: Runtime<'registry'>;
  readonly #calls = new Set<Promise<unknown>>();
  readonly #callsByAgent = new Map<string, number>();
  readonly #records = new Set<Promise<unknown>>();

  constructor(runtime: Runtime<'registry'>) {
    this.#runtime = runtime;
    this.forward = forwarder(new Outbound(runtime));
    runtime.lifetime.onStop(() => Promise.allSettled(this.#calls).then(() => this.recorded()));
  }

  /** Runs `carry` if the registry admits the call and there is room for it. */
  async admit(
    { params, req, res, call }: Input<{ id: string }, unknown>,
    carry: (exchange: Exchange) => Promise<void>,
  ): Promise<undefined> {
    const { services, settings } = this.#runtime;
    const { target, proxyOffJson = '' } = await services.registry.admitCall(params, call);
    if (!target) return void send(res, call, 422, proxyOffJson);
    if (res.closed) return;
    if (hopsOf(req) >= MAX_HOPS)
      throw new Refusal(508, "this agent's endpoint leads back to a proxy, in a loop");

    const { agentId } = target;
    const max = settings.PROXY_MAX_CALLS;
    if (this.#calls.size >= max) throw unavailable('the proxy is carrying all that it can (PROXY_MAX_CALLS)');
    if ((this.#callsByAgent.get(agentId) ?? 0) >= max * AGENT_SHARE)
      throw unavailable('this agent has its full share of calls under way (PROXY_MAX_CALLS)');

    this.#count(agentId, 1);
    await within(this.#calls, carry(new Exchange(target, res, call))).finally(() => this.#count(agentId, -1));
  }

  /** Whether the call was stored. The agent has done its work, so the caller gets the answer either way. */
  record({ invocation, call }: Exchange): Promise<boolean> {
    const stored = this.#runtime.services.registry.recordInvocation(invocation, call).then(
      () => true,
      (err: unknown) => {
        log.warn(
          { err, request_id: call.requestId, agent_id: invocation.agentId },
          'a call was not recorded',
        );
        return false;
      },
    );
    return within(this.#records, stored);
  }

  /** Resolves once the calls that this gateway has answered are stored. */
  recorded(): Promise<unknown> {
    return Promise.all(this.#records);
  }

  #count(agentId: string, change: number): void {
    const count = (this.#callsByAgent.get(agentId) ?? 0) + change;
    if (count > 0) this.#callsByAgent.set(agentId, count);
    else this.#callsByAgent.delete(agentId);
  }
}

function within<T>(set: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
  set.add(work);
  return work.finally(() => set.delete(work));
}
