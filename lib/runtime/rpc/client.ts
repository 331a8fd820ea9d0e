import { Client, connectivityState, credentials, type ServiceError, status } from '@grpc/grpc-js';
import type { Answer, Call as WireCall } from '#proto/transport/v1/transport';
import { MAX_MESSAGE_BYTES } from '../bounds.js';
import type { Lifetime } from '../lifetime.js';
import { log } from '../log.js';
import { merged } from '../merge.js';
import { gauge } from '../metrics.js';
import { unavailable } from '../refusal.js';
import { activeTraceparent, SpanKind, tracedWithin } from '../telemetry.js';
import { type Api, type Call, type Contract, mapMethods } from './contract.js';
import { Lane } from './lane.js';
import { CHANNEL_OPTIONS, ENVELOPE_BYTES, encode, isRepeatable, refusalOf } from './wire.js';

/** Batches take these in turn. Up to four replicas, or six, get an equal share of them. */
const LANES = 12;
/** Longer than the pause between redials, so a service that is back gets the very next call. */
const RECONNECT_WAIT_MS = 750;
/** A frozen process or a dead machine does not refuse a connection, so dialling it may go on for minutes. */
const DIAL_WAIT_MS = 4000;
const MAX_RETRIES = 2;
/** What a service that has stopped answering can make its caller hold. */
const MAX_CALLS_WAITING = 16_384;
/** How a stream ends when its replica goes away. */
const LOST = [status.UNAVAILABLE, status.CANCELLED, status.INTERNAL];

const OPTIONS = {
  ...CHANNEL_OPTIONS,
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 250,
  'grpc.dns_min_time_between_resolutions_ms': 1000,
  'grpc.enable_http_proxy': 0,
  // With HTTP/2's default of 64 KiB, a page would take many round trips.
  'grpc-node.flow_control_window': 4 * MAX_MESSAGE_BYTES,
  // A machine that dies closes no connection.
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 10_000,
  // gRPC itself sends again what a draining replica did not start, if it has kept the message.
  'grpc.per_rpc_retry_buffer_size': 2 * MAX_MESSAGE_BYTES,
  'grpc.retry_buffer_size': 32 * MAX_MESSAGE_BYTES,
};

interface Remote {
  name: string;
  /** A gRPC target: `host:port`, or `ipv4:address:port,address:port` for a fixed set of replicas. */
  address: string;
  secret: string;
}

/** A client of a service in another process. */
export function connect<C extends Contract>(remote: Remote, contract: C, lifetime: Lifetime): Api<C> {
  const send = sender(remote, lifetime);
  let waiting = 0;
  gauge('calls_waiting', { callee: remote.name }, () => waiting);

  /** When a replica is lost, a call that is safe to repeat goes to another. */
  function deliver(call: WireCall, retries: number): Promise<Answer> {
    return send(call).catch((error: ServiceError) => {
      if (retries > 0 && LOST.includes(error.code)) return deliver(call, retries - 1);
      if (error.code === status.UNAUTHENTICATED)
        log.error(`the ${remote.name} service has a different CLUSTER_SECRET`);
      throw unavailable(`the ${remote.name} service is unavailable`, error);
    });
  }

  return mapMethods(contract, (method) => {
    const retries = isRepeatable(method.name) ? MAX_RETRIES : 0;
    async function ask(request: unknown, call: Call): Promise<unknown> {
      try {
        if (++waiting > MAX_CALLS_WAITING) throw unavailable(`the ${remote.name} service is overloaded`);
        const caller = { ...call, traceparent: activeTraceparent() };
        const answer = await deliver(
          { method: method.name, request: encode(method.requestType, request), caller },
          retries,
        );
        call.stale ||= answer.stale;
        if (answer.failure) throw refusalOf(answer.failure);
        return method.responseType.decode(answer.response);
      } finally {
        waiting--;
      }
    }
    const spanName = `grpc ${remote.name}.${method.name}`;
    return (request, call) => tracedWithin(spanName, { kind: SpanKind.CLIENT }, () => ask(request, call));
  });
}

/** The calls of one event-loop turn travel together. */
function sender({ address, secret }: Remote, lifetime: Lifetime): (call: WireCall) => Promise<Answer> {
  const client = new Client(address, credentials.createInsecure(), OPTIONS);
  const state = () => client.getChannel().getConnectivityState(true);
  const isReadyWithin = (ms: number) =>
    new Promise<boolean>((resolve) => client.waitForReady(Date.now() + ms, (error) => resolve(!error)));
  const lanes: Lane[] = [];
  let turn = 0;
  lifetime.onStop(() => {
    for (const lane of lanes) lane.close();
    client.close();
  });

  async function sendAll(calls: WireCall[]): Promise<Promise<Answer>[]> {
    if (state() !== connectivityState.READY && !(await isReadyWithin(RECONNECT_WAIT_MS))) {
      const isRefused = state() === connectivityState.TRANSIENT_FAILURE;
      if (isRefused || !(await isReadyWithin(DIAL_WAIT_MS)))
        throw new Error(`no replica at ${address} answers`);
    }
    const index = turn++ % LANES;
    if (!lanes[index]?.isOpen) lanes[index] = new Lane(client, secret);
    return lanes[index].send(calls);
  }
  return merged(sendAll, {
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ request }) => request.length + ENVELOPE_BYTES,
  });
}
