import { setTimeout as sleep } from 'node:timers/promises';
import type { FeedPage, FeedRequest } from '#proto/common/v1/common';
import type { Bus } from '../bus.js';
import type { Lifetime } from '../lifetime.js';
import { log } from '../log.js';
import { shared } from '../merge.js';
import { gauge } from '../metrics.js';
import { type Call, ownCall } from '../rpc/contract.js';
import type { ServiceName } from '../service.js';
import { onNews } from './news.js';
import { orStale } from './stale.js';

const POLL_MS = 2000;
const REST_MS = 50;
/** While a feed grows only by entries that the sink does not want. */
const IDLE_REST_MS = 500;

/** Where a follower puts what it reads. */
export interface Sink {
  /** Labels the follower's metrics. */
  readonly name?: string;
  /** The last seq applied, or undefined while the sink wants nothing. */
  position(): Promise<number | undefined>;
  /** Applies the page and moves to `page.through`, but only if the position is still `from`. Says whether it was. */
  commit(from: number, page: FeedPage): Promise<boolean>;
}

export interface FollowerOptions {
  feed: ServiceName;
  read(request: FeedRequest, call: Call): Promise<FeedPage>;
  types?: string[];
  sink: Sink;
  /** The pause after each background round, which lets pages fill under load. Readers do not wait for it. */
  restMs?: number;
}

/** Keeps a sink up with a feed. News wakes it and a slow poll covers for lost news, so only latency depends on the bus. */
export class Follower {
  readonly #options: FollowerOptions;
  readonly #round = shared(() => this.#readToHead());
  #background: Promise<void> | undefined;
  #hasNews = false;
  #isStopped = false;
  #isFailing = false;
  #isSkipping = false;
  readonly #lag = { head: 0, position: 0, caughtUpAt: Date.now() };

  constructor(options: FollowerOptions, { bus, lifetime }: { bus: Bus; lifetime: Lifetime }) {
    this.#options = options;
    onNews(bus, options.feed, ({ seq }) => {
      this.#lag.head = seq;
      this.wake();
    });
    const labels = { follower: options.sink.name ?? options.feed, feed: options.feed };
    gauge('follower_lag_entries', labels, () => Math.max(0, this.#lag.head - this.#lag.position));
    gauge('follower_lag_seconds', labels, () => (Date.now() - this.#lag.caughtUpAt) / 1000);
    lifetime.onStop(() => {
      this.#isStopped = true;
      return this.#background;
    });
    lifetime.every(POLL_MS, `polling the ${options.feed} feed`, async () => this.wake());
  }

  /** Waits until the sink holds all that the feed held on arrival. If it cannot in time, the call is marked stale. */
  async catchUp(call: Call): Promise<void> {
    if (!(await orStale(this.#round(), call))) call.stale = true;
  }

  wake(): void {
    this.#hasNews = true;
    if (!this.#isStopped) this.#background ??= this.#follow();
  }

  async #follow(): Promise<void> {
    const { restMs = REST_MS } = this.#options;
    do {
      this.#hasNews = false;
      await this.#round();
      if (restMs > 0) await sleep(this.#isSkipping ? IDLE_REST_MS : restMs);
    } while (this.#hasNews && !this.#isStopped);
    this.#background = undefined;
  }

  /** Says whether the sink reached the head that the feed had when this began. */
  async #readToHead(): Promise<boolean> {
    const { feed, read, types = [], sink } = this.#options;
    const call = ownCall();
    try {
      let target: number | undefined;
      while (!this.#isStopped) {
        const after = await sink.position();
        this.#lag.position = after ?? Infinity;
        if (after === undefined) return this.#caughtUp(call);
        const page = await read({ after, types }, call);
        target ??= page.headSeq;
        this.#lag.head = page.headSeq;
        this.#isSkipping = page.through > after && page.entries.length === 0;
        if (!(await sink.commit(after, page))) continue;
        this.#lag.position = page.through;
        if (page.through >= target) return this.#caughtUp(call);
      }
    } catch (err) {
      if (!this.#isFailing && !this.#isStopped)
        log.warn({ err }, `cannot follow the ${feed} feed; still trying`);
      this.#isFailing = true;
    }
    return false;
  }

  #caughtUp(call: Call): boolean {
    this.#isFailing = false;
    this.#lag.caughtUpAt = Date.now();
    return !call.stale;
  }
}
