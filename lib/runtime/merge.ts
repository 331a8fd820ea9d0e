import { countFitting } from './bounds.js';
import { type TracePlace, tracedBatch, tracePlace } from './telemetry.js';

interface MergeOptions<Item> {
  /** Runs under way at once. What arrives meanwhile waits and joins the next run. */
  concurrency?: number;
  maxWeight?: number;
  weigh?: (item: Item) => number;
}

interface Waiting<Item, Result> {
  item: Item;
  place: TracePlace;
  resolve(result: Result | Promise<Result>): void;
  reject(error: unknown): void;
}

/**
 * Turns a function of many items into a function of one. Whatever is waiting at the end of an
 * event-loop turn runs together, so batches grow with load and need no timer.
 * `run` gives one result for each item, in order.
 */
export function merged<Item, Result>(
  run: (items: Item[]) => Promise<(Result | Promise<Result>)[]>,
  { concurrency = Infinity, maxWeight = Infinity, weigh = () => 1 }: MergeOptions<Item> = {},
): (item: Item) => Promise<Result> {
  const queue: Waiting<Item, Result>[] = [];
  let running = 0;
  let scheduled = false;

  function startRuns(): void {
    scheduled = false;
    while (queue.length > 0 && running < concurrency) {
      const count = countFitting(queue, ({ item }) => weigh(item), maxWeight);
      void runBatch(queue.splice(0, count));
    }
  }

  async function runBatch(batch: Waiting<Item, Result>[]): Promise<void> {
    running++;
    try {
      const results = await tracedBatch(batch, () => run(batch.map(({ item }) => item)));
      for (const [index, result] of results.entries()) batch[index]?.resolve(result);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    running--;
    startRuns();
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, place: tracePlace(), resolve, reject });
      if (scheduled || running >= concurrency) return;
      scheduled = true;
      setImmediate(startRuns);
    });
}

/** Lets callers share one run of `read`, but only a run that starts after they call. */
export function shared<Result>(read: () => Promise<Result>): () => Promise<Result> {
  const join = merged<undefined, Result>(
    async (callers) => {
      const result = await read();
      return callers.map(() => result);
    },
    { concurrency: 1 },
  );
  return () => join(undefined);
}
