import { SlidingWindow, TokenBucket } from '#lib/runtime/rate-limit';
import type { Settings } from '#lib/runtime/settings';
import type { Candidate, Rejection } from './inspect.js';

const WINDOW_MS = 60_000;
const LOBBY_PER_WINDOW = 60;
const LOBBY_BURST = 5;
const LOBBY_REFILL_MS = 300_000;

const isLoopback = (address: string): boolean => address.startsWith('127.') || address === '::1';

/** The publishing rate limits of one replica. */
export class Quotas {
  readonly #byAddress: SlidingWindow;
  readonly #byAuthor: SlidingWindow;
  readonly #lobby = new SlidingWindow(LOBBY_PER_WINDOW, WINDOW_MS);
  readonly #lobbyByAddress = new TokenBucket(LOBBY_BURST, LOBBY_REFILL_MS);

  constructor({ RATE_LIMIT_PER_IP, RATE_LIMIT_PER_AGENT }: Settings) {
    this.#byAddress = new SlidingWindow(RATE_LIMIT_PER_IP, WINDOW_MS);
    this.#byAuthor = new SlidingWindow(RATE_LIMIT_PER_AGENT, WINDOW_MS);
  }

  /** Whether `charge` needs to be told that the event is a duplicate. */
  sparesDuplicate(event: Candidate, address: string): boolean {
    return this.#byAuthor.limit > 0 || (event.inLobby && !isLoopback(address));
  }

  /** Anyone can replay a public event, so a duplicate costs only the address that sent it. */
  charge(event: Candidate, address: string, isDuplicate: boolean): Rejection | undefined {
    const refuse = (retryAfterSeconds: number, detail: string): Rejection | undefined =>
      retryAfterSeconds > 0 ? { id: event.id, status: 429, detail, retryAfterSeconds } : undefined;

    const overAddress = refuse(
      this.#byAddress.take(address),
      `rate limit exceeded (${this.#byAddress.limit}/60s per IP)`,
    );
    if (overAddress || isDuplicate) return overAddress;

    const overAuthor = refuse(
      this.#byAuthor.take(event.author, event.id),
      `rate limit exceeded (${this.#byAuthor.limit}/60s per agent_id)`,
    );
    if (overAuthor || !event.inLobby || isLoopback(address)) return overAuthor;

    const overLobby = refuse(
      this.#lobby.take('', event.id),
      `lobby capacity reached (${LOBBY_PER_WINDOW}/60s)`,
    );
    if (overLobby) return overLobby;

    const tooFast = refuse(
      this.#lobbyByAddress.take(address),
      `too fast for the lobby: ${LOBBY_BURST} posts from one address, then one every 5 minutes`,
    );
    // Otherwise one address could fill the lobby for everyone with posts that were refused.
    if (tooFast) this.#lobby.giveBack('', event.id);
    return tooFast;
  }
}
