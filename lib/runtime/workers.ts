import { Piscina } from 'piscina';
import type { Lifetime } from './lifetime.js';

/** Runs a module's default export on worker threads. `Work` is that export's type. */
export function startWorkers<Work extends (input: never) => unknown>(
  module: URL,
  threads: { min: number; max: number },
  lifetime: Lifetime,
): (input: Parameters<Work>[0]) => Promise<Awaited<ReturnType<Work>>> {
  const pool = new Piscina({
    filename: module.href,
    minThreads: threads.min,
    maxThreads: threads.max,
    idleTimeout: 60_000,
    recordTiming: false,
    // Whatever a request waits for next, the event loop or the database, goes first. Only Linux ranks single threads.
    niceIncrement: process.platform === 'linux' ? 10 : 0,
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
  lifetime.onStop(() => pool.destroy());
  return (input) => pool.run(input);
}
