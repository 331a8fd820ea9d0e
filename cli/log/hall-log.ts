import { type Checkpoint, openCheckpoint, ProofError } from '#lib/protocol/checkpoint';
import { SetupError } from '#lib/runtime/refusal';
import type { Http } from '../../sdk/typescript/src/http.js';

const PAGE_EVENTS = 1000;
const PROGRESS_MS = 2000;

export interface SignedCheckpoint extends Checkpoint {
  note: string;
}

export function readCheckpoint(note: string, whose: string): SignedCheckpoint {
  try {
    return { ...openCheckpoint(note), note };
  } catch (error) {
    throw error instanceof ProofError ? new SetupError(`${whose}: ${error.message}`) : error;
  }
}

export async function fetchCheckpoint(http: Http): Promise<SignedCheckpoint> {
  // This waits for the tree, with the client's retries, which a request for text does not have.
  await http.request('GET', '/api/log/proof/consistency', { query: { from: 0, to: 0 } });
  const note = await http.open('GET', '/api/log/checkpoint', undefined, AbortSignal.timeout(60_000)).then(
    (response) => response.text(),
    (error: unknown) => Promise.reject(http.failureOf(error)),
  );
  return readCheckpoint(note, "The hall's checkpoint");
}

/** The first `size` entries of a hall's log, as it serves them, a page at a time. */
export async function* logPages(http: Http, size: number): AsyncGenerator<unknown[]> {
  let wanted = size;
  if (wanted === 0) return;
  for await (const page of http.pages<unknown[]>('/api/events', { after_seq: 0, limit: PAGE_EVENTS })) {
    if (!Array.isArray(page) || page.length === 0) return;
    yield page.slice(0, wanted);
    wanted -= page.length;
    if (wanted <= 0) return;
  }
}

/** Returns a function to call with each new count. It tells `say` every two seconds. */
export function progress(say: (line: string) => void, what: string, total?: number): (count: number) => void {
  let saidAt = performance.now();
  return (count) => {
    if (performance.now() - saidAt < PROGRESS_MS) return;
    saidAt = performance.now();
    say(total ? `${what} ${count} of ${total} (${Math.floor((count * 100) / total)}%)` : `${what} ${count}`);
  };
}
