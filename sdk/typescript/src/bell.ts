import type { SignedEvent } from '../../../lib/protocol/event.js';
import type { Guildhall } from './client.js';
import { pause } from './time.js';

/** Other clients may leave the topic off a step, and a deadline passes without any event. */
const POLL_MS = 3000;
/** However busy the topic, the hall is asked no more often than this. */
const REST_MS = 50;

/** Says when to look at the ledger again. The stream only hastens that, so losing it changes no result. */
export class Bell {
  readonly #closed = new AbortController();
  #rung = new AbortController();

  constructor(hall: Guildhall, topic: string, matters: (event: SignedEvent) => boolean) {
    const listen = async () => {
      const quiet = hall.with({ signal: this.#closed.signal, onRetry: undefined });
      for await (const { event } of quiet.stream({ topic, onOpen: () => this.#rung.abort() })) {
        if (matters(event)) this.#rung.abort();
      }
    };
    listen().catch(() => {});
  }

  async wait(signal: AbortSignal | undefined): Promise<void> {
    await pause(REST_MS, signal);
    await pause(POLL_MS, signal, this.#rung.signal);
    this.#rung = new AbortController();
  }

  close(): void {
    this.#closed.abort();
  }
}
