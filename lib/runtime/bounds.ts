/** Request bodies, merged calls, feed pages and pages of a list all stop here, below gRPC's 4 MiB. */
export const MAX_MESSAGE_BYTES = 3 * 1024 * 1024;

/** How many leading items fit in `max`. The first always does, so every reader makes progress. */
export function countFitting<T>(items: readonly T[], weigh: (item: T) => number, max: number): number {
  let total = 0;
  const overflow = items.findIndex((item) => {
    total += weigh(item);
    return total > max;
  });
  return overflow === -1 ? items.length : Math.max(1, overflow);
}
