import { setTimeout as sleep } from 'node:timers/promises';
import { log } from './log.js';

/** What a process has started, so that it can stop it all in reverse order. */
export class Lifetime {
  readonly #stops: (() => unknown)[] = [];

  onStop(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  /** Runs `work` now, and again `intervalMs` after each run ends. A failed run is logged. */
  every(intervalMs: number, name: string, work: (stopping: AbortSignal) => Promise<unknown>): void {
    const stopping = new AbortController();
    const { signal } = stopping;
    const loop = (async () => {
      while (!signal.aborted) {
        await work(signal).catch((err: unknown) => log.warn({ err }, `${name} failed`));
        await sleep(intervalMs, undefined, { signal }).catch(() => {});
      }
    })();
    this.onStop(() => {
      stopping.abort();
      return loop;
    });
  }

  async stop(): Promise<void> {
    for (const stop of this.#stops.splice(0).reverse()) {
      try {
        await stop();
      } catch (err) {
        log.warn({ err }, 'a part did not stop cleanly');
      }
    }
  }
}
