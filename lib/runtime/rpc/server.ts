import { hash, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { Server, ServerCredentials, type ServerDuplexStream, status } from '@grpc/grpc-js';
import type { Answer, Answers, Calls, Call as WireCall } from '#proto/transport/v1/transport';
import { MAX_MESSAGE_BYTES } from '../bounds.js';
import type { Lifetime } from '../lifetime.js';
import { merged } from '../merge.js';
import { messageOf, Refusal, SetupError } from '../refusal.js';
import { type Api, type Contract, handlerOf, ownCall } from './contract.js';
import {
  CHANNEL_OPTIONS,
  ENVELOPE_BYTES,
  EXCHANGE,
  encode,
  failureOf,
  MAX_WIRE_BYTES,
  SECRET_HEADER,
} from './wire.js';

const OPTIONS = {
  ...CHANNEL_OPTIONS,
  // Clients look a name up again only when a connection ends, and that is how they find new replicas.
  'grpc.max_connection_age_ms': 60_000,
  'grpc.max_connection_age_grace_ms': 60_000,
};

const digest = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** Serves a contract over gRPC to callers that hold the secret, and returns the port. */
export async function listen<C extends Contract>(
  { address, secret }: { address: string; secret: string },
  contract: C,
  api: Api<C>,
  lifetime: Lifetime,
): Promise<number> {
  const expected = digest(secret);
  const methods = new Map(
    Object.entries(contract.methods).map(([key, method]) => [
      method.name,
      { ...method, handle: handlerOf(api, key) },
    ]),
  );

  async function answer({ method: name, request, caller }: WireCall, index: number): Promise<Answer> {
    const call = { ...ownCall(), ...caller };
    try {
      const method = methods.get(name);
      if (!method) throw new Refusal(501, `${contract.name} has no method ${name}`);
      const result = await method.handle(method.requestType.decode(request), call);
      const response = encode(method.responseType, result);
      // The caller would break the stream, and with it every other call on it.
      if (response.length + ENVELOPE_BYTES > MAX_WIRE_BYTES)
        throw new Refusal(500, `the answer to ${name} is too large`);
      return { index, response, failure: undefined, stale: call.stale };
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal(500, messageOf(error));
      return { index, response: Buffer.alloc(0), failure: failureOf(refusal), stale: call.stale };
    }
  }

  function exchange(stream: ServerDuplexStream<Calls, Answers>): void {
    if (!timingSafeEqual(digest(String(stream.metadata.get(SECRET_HEADER))), expected)) {
      stream.emit('error', { code: status.UNAUTHENTICATED, details: 'wrong CLUSTER_SECRET' });
      return;
    }
    // Answers that are ready in one turn go out together, so a slow call holds up no other.
    const send = merged(
      async (answers: Answer[]) => {
        stream.write({ answers });
        return answers;
      },
      { maxWeight: MAX_MESSAGE_BYTES, weigh: ({ response }) => response.length + ENVELOPE_BYTES },
    );
    let [received, answered] = [0, 0];
    const endIfDone = () => stream.readableEnded && answered === received && stream.end();
    stream.on('end', endIfDone).on('data', async ({ calls }: Calls) => {
      await Promise.all(calls.map((call) => answer(call, received++).then(send)));
      answered += calls.length;
      endIfDone();
    });
  }

  const server = new Server(OPTIONS);
  server.addService({ exchange: EXCHANGE }, { exchange });
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind(address, ServerCredentials.createInsecure()).catch((error: unknown) => {
    throw new SetupError(`Cannot listen on ${address} (HOST, RPC_PORT): ${messageOf(error)}`);
  });
  lifetime.onStop(promisify(server.tryShutdown.bind(server)));
  return port;
}
