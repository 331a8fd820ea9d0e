import { Refusal } from '../refusal.js';
import type { Call } from '../rpc/contract.js';

const PATIENCE_MS = 2000;

/** What another service has to add to an answer. If it is down or too slow, undefined, and the call is marked stale. */
export function orStale<T>(addition: Promise<T>, call: Call): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      call.stale = true;
      resolve(undefined);
    };
    const timer = setTimeout(giveUp, PATIENCE_MS);
    addition
      .then(resolve, (error: unknown) =>
        error instanceof Refusal && error.status >= 500 ? giveUp() : reject(error),
      )
      .finally(() => clearTimeout(timer));
  });
}
