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
  weight: number;
  place: TracePlace;
  resolve(result: Result | Promise<Result>): void;
  reject(error: unknown): void;
}

/**
 * Turns a function of many items into a function of one. Whatever is waiting at the end of an
 * event-loop turn runs together, so batches grow with load and need no timer. A full batch starts at once.
 * `run` gives one result for each item, in order.
 */
export function merged<Item, Result>(
  run: (items: Item[]) => Promise<(Result | Promise<Result>)[]>,
  { concurrency = Infinity, maxWeight = Infinity, weigh = () => 1 }: MergeOptions<Item> = {},
): (item: Item) => Promise<Result> {
  const queue: Waiting<Item, Result>[] = [];
  let queuedWeight = 0;
  let running = 0;
  let scheduled = false;

  function startRuns(whileOver = -1): void {
    while (queue.length > 0 && queuedWeight > whileOver && running < concurrency) {
      const count = countFitting(queue, ({ weight }) => weight, maxWeight);
      const batch = queue.splice(0, count);
      for (const { weight } of batch) queuedWeight -= weight;
      void runBatch(batch);
    }
  }

  async function runBatch(batch: Waiting<Item, Result>[]): Promise<void> {
    running++;
    let settle: (waiting: Waiting<Item, Result>, index: number) => void;
    try {
      const results = await tracedBatch(batch, () => run(batch.map(({ item }) => item)));
      settle = ({ resolve }, index) => resolve(results[index] as Result);
    } catch (error) {
      settle = ({ reject }) => reject(error);
    }
    running--;
    // The next batch gets under way first, and so goes on while these callers write their replies.
    startRuns();
    process.nextTick(() => batch.forEach(settle));
  }

  function endTurn(): void {
    scheduled = false;
    startRuns();
  }

  return (item) =>
    new Promise((resolve, reject) => {
      const weight = weigh(item);
      queue.push({ item, weight, place: tracePlace(), resolve, reject });
      queuedWeight += weight;
      startRuns(maxWeight);
      if (scheduled || running >= concurrency) return;
      scheduled = true;
      setImmediate(endTurn);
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
