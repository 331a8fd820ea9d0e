const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 3_600_000;
const JITTER = 0.2;

/** With the delays below, these span about a day. Counting them means that our own downtime uses up none. */
export const MAX_ATTEMPTS = 36;

/** The wait after this many failed attempts, or undefined when it is time to give up. */
export function retryDelayMs(failures: number, random = Math.random()): number | undefined {
  if (failures >= MAX_ATTEMPTS) return undefined;
  const delayMs = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - 1));
  return Math.round(delayMs * (1 + JITTER * (2 * random - 1)));
}
