import { Client, connectivityState, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import type { Answer, Answers, Call as WireCall } from '#proto/transport/v1/transport';
import { MAX_MESSAGE_BYTES } from '../bounds.js';
import type { Lifetime } from '../lifetime.js';
import { log } from '../log.js';
import { merged } from '../merge.js';
import { gauge } from '../metrics.js';
import { unavailable } from '../refusal.js';
import { activeTraceparent, SpanKind, tracedWithin } from '../telemetry.js';
import { type Api, type Call, type Contract, mapMethods } from './contract.js';
import {
  asBuffer,
  CHANNEL_OPTIONS,
  ENVELOPE_BYTES,
  EXCHANGE,
  isRepeatable,
  refusalOf,
  SECRET_HEADER,
} from './wire.js';

const DEADLINE_MS = 30_000;
/** Longer than the pause between redials, so a service that is back gets the very next call. */
const RECONNECT_WAIT_MS = 750;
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

interface Pending {
  call: WireCall;
  isAnswered: boolean;
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/** A client of a service in another process. */
export function connect<C extends Contract>(remote: Remote, contract: C, lifetime: Lifetime): Api<C> {
  const client = new Client(remote.address, credentials.createInsecure(), OPTIONS);
  lifetime.onStop(() => client.close());
  let waiting = 0;
  gauge('calls_waiting', { callee: remote.name }, () => waiting);

  async function sendAll(calls: WireCall[]): Promise<Promise<Answer>[]> {
    const batch: Pending[] = [];
    const answers = calls.map(
      (call) =>
        new Promise<Answer>((resolve, reject) => batch.push({ call, isAnswered: false, resolve, reject })),
    );
    void deliver(client, remote, batch);
    return answers;
  }
  const send = merged(sendAll, {
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ request }) => request.length + ENVELOPE_BYTES,
  });

  return mapMethods(contract, (method) => {
    async function ask(request: unknown, call: Call): Promise<unknown> {
      try {
        if (++waiting > MAX_CALLS_WAITING) throw unavailable(`the ${remote.name} service is overloaded`);
        const answer = await send({
          method: method.name,
          request: asBuffer(method.requestType.encode(request).finish()),
          caller: { ...call, traceparent: activeTraceparent() },
        });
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

/** Settles every call. When a replica is lost, those that are safe to repeat go to another. */
async function deliver(
  client: Client,
  remote: Remote,
  batch: Pending[],
  retries = MAX_RETRIES,
): Promise<void> {
  let mayRetry = retries > 0;
  let failure: unknown;
  try {
    if (client.getChannel().getConnectivityState(true) !== connectivityState.READY) {
      const noReplica = await new Promise((done) =>
        client.waitForReady(Date.now() + RECONNECT_WAIT_MS, done),
      );
      mayRetry &&= !noReplica;
    }
    const error = await exchange(client, remote.secret, batch);
    if (!error) return;
    if (error.code === status.UNAUTHENTICATED)
      log.error(`the ${remote.name} service has a different CLUSTER_SECRET`);
    mayRetry &&= LOST.includes(error.code);
    failure = error;
  } catch (closed) {
    mayRetry = false;
    failure = closed;
  }

  const refusal = unavailable(`the ${remote.name} service is unavailable`, failure);
  const again: Pending[] = [];
  for (const pending of batch.filter(({ isAnswered }) => !isAnswered)) {
    if (mayRetry && isRepeatable(pending.call.method)) again.push(pending);
    else pending.reject(refusal);
  }
  if (again.length > 0) await deliver(client, remote, again, retries - 1);
}

/** Resolves the calls that are answered, and gives the error that cut the rest off. */
function exchange(client: Client, secret: string, batch: Pending[]): Promise<ServiceError | undefined> {
  const metadata = new Metadata();
  metadata.set(SECRET_HEADER, secret);
  const { path, requestSerialize, responseDeserialize } = EXCHANGE;
  const calls = batch.map(({ call }) => call);
  return new Promise((resolve) => {
    client
      .makeServerStreamRequest(path, requestSerialize, responseDeserialize, { calls }, metadata, {
        deadline: Date.now() + DEADLINE_MS,
      })
      .on('data', ({ answers }: Answers) => {
        for (const answer of answers) {
          const pending = batch[answer.index];
          if (!pending) continue;
          pending.isAnswered = true;
          pending.resolve(answer);
        }
      })
      .on('error', resolve)
      .on('end', () => resolve(undefined));
  });
}
