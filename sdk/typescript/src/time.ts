import { GuildhallError } from './errors.js';

/** A longer timer would overflow and fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const anyOf = (...signals: (AbortSignal | undefined)[]): AbortSignal =>
  AbortSignal.any(signals.filter((signal) => signal !== undefined));

/** Runs `action` with a signal that also aborts after `ms`, and rejects as soon as that signal does. */
export async function within<T>(
  ms: number,
  parent: AbortSignal | undefined,
  action: (signal: AbortSignal) => T | Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const signal = anyOf(parent, limit.signal);
  signal.throwIfAborted();
  const expire = () => limit.abort(new GuildhallError(`out of time after ${Math.round(ms) / 1000} s`));
  const timer = setTimeout(expire, Math.min(ms, MAX_TIMER_MS));
  let onAbort = () => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      onAbort = () => reject(signal.reason);
      signal.addEventListener('abort', onAbort);
      (async () => action(signal))().then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
  }
}

/** Waits for `ms`, or until one of the signals aborts. It never rejects. */
export function pause(ms: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  return within(ms, anyOf(...signals), () => new Promise<void>(() => {})).catch(() => {});
}
