import { Envelope } from '#lib/api/events';
import { PlaceInLog } from '#lib/api/transparency';
import { BOOK_KINDS, Book } from '#lib/protocol/book';
import type { Checkpoint } from '#lib/protocol/checkpoint';
import type { LogEntry } from '#lib/protocol/event';
import { leafHash, TreeHasher } from '#lib/protocol/merkle';
import { hasValidSignature, nativeEventId } from '#lib/runtime/signatures';

/** Something that the hall says and that is not so. */
export class Difference extends Error {}

const Served = Envelope.extend(PlaceInLog.shape);

export function readEntry(served: unknown, expectedSeq: number): LogEntry {
  const { success, data, error } = Served.safeParse(served);
  if (!success)
    throw new Difference(
      `seq ${expectedSeq} is not an entry: its ${error.issues[0]?.path.join('.')} is malformed`,
    );
  if (data.seq !== expectedSeq)
    throw new Difference(`seq ${expectedSeq} is missing: seq ${data.seq} is in its place`);
  return { seq: data.seq, receivedAt: data.received_at, event: data };
}

export const leafOf = ({ seq, receivedAt, event }: LogEntry): Uint8Array =>
  leafHash({ seq, receivedAt, id: event.id });

/** Checks a log entry by entry, and derives its tree and its balances. It keeps no entry. */
export class Replay {
  readonly tree = new TreeHasher();
  readonly book: Book;
  /** The events that could move credit if a hall logged them again. */
  readonly #unrepeatable = new Set<string>();
  #receivedAt = 0;

  constructor({ operator, treasury }: Checkpoint) {
    this.book = new Book(operator, treasury);
  }

  add(served: unknown): void {
    const entry = readEntry(served, this.tree.size + 1);
    const fault = this.#faultIn(entry);
    if (fault) throw new Difference(`seq ${entry.seq} (${entry.event.id}) ${fault}`);
    this.#receivedAt = entry.receivedAt;
    this.tree.add(leafOf(entry));
    if (BOOK_KINDS.includes(entry.event.kind)) this.book.apply(entry);
  }

  #faultIn({ event, receivedAt }: LogEntry): string | undefined {
    if (nativeEventId(event) !== event.id) return 'was edited: its fields do not hash to its id';
    if (!hasValidSignature(event)) return 'was not signed by its author';
    if (receivedAt < this.#receivedAt) return 'was received before the entry that precedes it';
    if (!BOOK_KINDS.includes(event.kind)) return undefined;
    if (this.#unrepeatable.has(event.id)) return 'is in the log twice';
    this.#unrepeatable.add(event.id);
    return undefined;
  }
}
