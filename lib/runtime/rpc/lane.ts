import { type Client, type ClientDuplexStream, Metadata } from '@grpc/grpc-js';
import type { Answer, Answers, Calls, Call as WireCall } from '#proto/transport/v1/transport';
import { EXCHANGE, SECRET_HEADER } from './wire.js';

/** A stream is bound to one replica, so none takes calls for long: new replicas get work, and old ones can drain. */
const OPEN_MS = 1000;
const DEADLINE_MS = 30_000;

/** One gRPC stream that carries many batches of calls, since opening a stream costs more than a batch does. */
export class Lane {
  readonly #stream: ClientDuplexStream<Calls, Answers>;
  readonly #waiting = new Map<number, { resolve(answer: Answer): void; reject(error: Error): void }>();
  #sent = 0;
  isOpen = true;

  constructor(client: Client, secret: string) {
    const metadata = new Metadata();
    metadata.set(SECRET_HEADER, secret);
    const { path, requestSerialize, responseDeserialize } = EXCHANGE;
    this.#stream = client
      .makeBidiStreamRequest(path, requestSerialize, responseDeserialize, metadata, {
        deadline: Date.now() + OPEN_MS + DEADLINE_MS,
      })
      .on('data', ({ answers }: Answers) => {
        for (const answer of answers) {
          this.#waiting.get(answer.index)?.resolve(answer);
          this.#waiting.delete(answer.index);
        }
      })
      .on('error', (error) => {
        this.isOpen = false;
        for (const { reject } of this.#waiting.values()) reject(error);
      });
    setTimeout(() => this.close(), OPEN_MS).unref();
  }

  /** A call fails with gRPC's error if the stream breaks before its answer. */
  send(calls: WireCall[]): Promise<Answer>[] {
    this.#stream.write({ calls });
    return calls.map(
      () => new Promise((resolve, reject) => this.#waiting.set(this.#sent++, { resolve, reject })),
    );
  }

  /** Calls under way are still answered. */
  close(): void {
    if (this.isOpen) this.#stream.end();
    this.isOpen = false;
  }
}
