import { setTimeout as sleep } from 'node:timers/promises';

/** Retries `check` until it stops throwing. The limit is generous: it catches a hang, and measures nothing. */
export async function eventually<T>(check: () => T | Promise<T>, limitMs = 30_000): Promise<T> {
  const giveUpAt = Date.now() + limitMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
      await sleep(50);
    }
  }
}
