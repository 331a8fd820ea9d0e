import { Client, connectivityState, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import type { Answer, Answers, Call as WireCall } from '#proto/transport/v1/transport';
import { MAX_MESSAGE_BYTES } from '../bounds.js';
import type { Lifetime } from '../lifetime.js';
import { log } from '../log.js';
import { merged } from '../merge.js';
import { unavailable } from '../refusal.js';
import { activeTraceparent } from '../telemetry.js';
import { type Api, type Contract, mapMethods } from './contract.js';
import { asBuffer, CHANNEL_OPTIONS, ENVELOPE_BYTES, EXCHANGE, refusalOf, SECRET_HEADER } from './wire.js';

const DEADLINE_MS = 30_000;
/** Longer than the pause between redials, so a service that is back gets the very next call. */
const RECONNECT_WAIT_MS = 750;

const OPTIONS = {
  ...CHANNEL_OPTIONS,
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 250,
  'grpc.dns_min_time_between_resolutions_ms': 1000,
  'grpc.enable_http_proxy': 0,
};

interface Remote {
  name: string;
  /** A gRPC target: `host:port`, or `ipv4:address:port,address:port` for a fixed set of replicas. */
  address: string;
  secret: string;
}

/** A client of a service in another process. */
export function connect<C extends Contract>(remote: Remote, contract: C, lifetime: Lifetime): Api<C> {
  const client = new Client(remote.address, credentials.createInsecure(), OPTIONS);
  lifetime.onStop(() => client.close());

  async function sendAll(calls: WireCall[]): Promise<Promise<Answer>[]> {
    if (client.getChannel().getConnectivityState(true) !== connectivityState.READY) {
      await new Promise((resolve) => client.waitForReady(Date.now() + RECONNECT_WAIT_MS, resolve));
    }
    return exchange(client, remote, calls);
  }
  const send = merged(sendAll, {
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ request }) => request.length + ENVELOPE_BYTES,
  });

  return mapMethods(contract, (method) => async (request, call) => {
    const answer = await send({
      method: method.name,
      request: asBuffer(method.requestType.encode(request).finish()),
      caller: { ...call, traceparent: activeTraceparent() ?? call.traceparent },
    });
    call.stale ||= answer.stale;
    if (answer.failure) throw refusalOf(answer.failure);
    return method.responseType.decode(answer.response);
  });
}

function exchange(client: Client, { name, secret }: Remote, calls: WireCall[]): Promise<Answer>[] {
  const waiting: { resolve(answer: Answer): void; reject(error: Error): void }[] = [];
  const answers = calls.map(
    () => new Promise<Answer>((resolve, reject) => waiting.push({ resolve, reject })),
  );

  const metadata = new Metadata();
  metadata.set(SECRET_HEADER, secret);
  const { path, requestSerialize, responseDeserialize } = EXCHANGE;
  client
    .makeServerStreamRequest(path, requestSerialize, responseDeserialize, { calls }, metadata, {
      deadline: Date.now() + DEADLINE_MS,
    })
    .on('data', (ready: Answers) => {
      for (const answer of ready.answers) waiting[answer.index]?.resolve(answer);
    })
    .on('error', (error: ServiceError) => {
      if (error.code === status.UNAUTHENTICATED)
        log.error(`the ${name} service has a different CLUSTER_SECRET`);
      const refusal = unavailable(`the ${name} service is unavailable`, error);
      for (const { reject } of waiting) reject(refusal);
    });
  return answers;
}
