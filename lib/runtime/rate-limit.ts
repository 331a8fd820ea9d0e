import { LRUCache } from 'lru-cache';

/** Past this many callers, the one least recently seen is forgotten. */
const MAX_KEYS = 100_000;

/** At most `limit` uses by each key in any `windowMs`. A limit of 0 means none. */
export class SlidingWindow {
  readonly #uses = new LRUCache<string, Map<unknown, number>>({ max: MAX_KEYS });

  constructor(
    readonly limit: number,
    readonly windowMs: number,
  ) {}

  /** Records a use and returns 0, or returns the seconds until there is room. Repeating a named use is free. */
  take(key: string, use: unknown = Symbol(), now = performance.now()): number {
    if (this.limit === 0) return 0;
    const uses = this.#uses.get(key) ?? new Map<unknown, number>();
    for (const [past, at] of uses) {
      if (now - at < this.windowMs) break;
      uses.delete(past);
    }
    if (uses.has(use)) return 0;
    const [oldest = now] = uses.values();
    if (uses.size >= this.limit) return Math.ceil((oldest + this.windowMs - now) / 1000);
    this.#uses.set(key, uses.set(use, now));
    return 0;
  }

  giveBack(key: string, use: unknown): void {
    this.#uses.get(key)?.delete(use);
  }
}

/** A burst of `capacity` uses by each key, then one every `refillMs`. */
export class TokenBucket {
  readonly #fullAt = new LRUCache<string, number>({ max: MAX_KEYS });

  constructor(
    readonly capacity: number,
    readonly refillMs: number,
  ) {}

  /** Takes a token and returns 0, or returns the seconds until there is one. */
  take(key: string, now = performance.now()): number {
    const fullAt = Math.max(this.#fullAt.get(key) ?? now, now) + this.refillMs;
    const waitMs = fullAt - now - this.capacity * this.refillMs;
    if (waitMs > 0) return Math.ceil(waitMs / 1000);
    this.#fullAt.set(key, fullAt);
    return 0;
  }
}
