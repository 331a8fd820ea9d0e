import { BOOK_KINDS, type Change, isPaid } from '#lib/protocol/book';
import { isFinal } from '#lib/protocol/task';
import type { Database, Queries, Transaction } from '#lib/runtime/database/database';
import { Follower } from '#lib/runtime/feed/follower';
import { rewind, storedSink } from '#lib/runtime/feed/stored-sink';
import type { NewEntry, TableFeed } from '#lib/runtime/feed/table-feed';
import type { Call } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedPage, FeedRequest } from '#proto/common/v1/common';
import type { LogInfo } from '#proto/relay/v1/log';
import { BOOK_TABLES, loadBook, saveBook } from './book-store.js';
import { summaryOf } from './task-list.js';
import { applyVotes, forgetVotes, VOTE_KINDS } from './trust/vote-store.js';

const CURSOR = 'log';
const CLOSED_AT_ONCE = 2000;

/** The ledger's view of the relay's log. */
export interface Log {
  catchUp(call: Call): Promise<void>;
  /** The log's clock, as last heard. The ledger has no other. */
  now(): number;
  /** The last seq applied. */
  position(): Promise<number>;
}

export function followLog(runtime: ServiceRuntime<'relay'>, feed: TableFeed): Log {
  const { db, services } = runtime;
  let info: LogInfo;
  let now = 0;

  async function apply(tx: Transaction, page: FeedPage): Promise<void> {
    const entries = page.entries.map(({ seq, time, json }) => ({
      seq,
      receivedAt: time,
      event: JSON.parse(json),
    }));
    await applyVotes(tx, entries);
    const steps = entries.filter(({ event }) => BOOK_KINDS.includes(event.kind));
    if (steps.length > 0) {
      const book = await loadBook(tx, info, steps, []);
      const changes = steps.flatMap((entry) => book.apply(entry));
      await saveBook(tx, book, changes);
      const traces = new Map(page.entries.map(({ seq, traceparent }) => [seq, traceparent]));
      await feed.append(
        tx,
        changes.flatMap((change) => newsOf(change, traces.get(change.entry?.seq ?? 0))),
      );
    }
    // The head's time holds only for a ledger that has read everything before it.
    if (page.through >= page.headSeq) await closeOverdue(tx, page.headTime);
  }

  async function closeOverdue(tx: Transaction, time: number): Promise<void> {
    for (let ids = await overdue(tx, time); ids.length > 0; ids = await overdue(tx, time)) {
      const book = await loadBook(tx, info, [], ids);
      const changes = book.passTime(time);
      await saveBook(tx, book, changes);
      await feed.append(
        tx,
        changes.flatMap((change) => newsOf(change)),
      );
    }
  }

  async function read(request: FeedRequest, call: Call): Promise<FeedPage> {
    info ??= await services.relay.getLogInfo({}, call);
    const page = await services.relay.readFeed(request, call);
    now = page.headTime;
    return page;
  }

  const isDue = async (time: number) => (await overdue(db, time)).length > 0;
  const sink = storedSink(db, { schema: 'ledger', name: CURSOR, apply, isDue });
  const types = [...BOOK_KINDS, ...VOTE_KINDS].map(String);
  const follower = new Follower({ feed: 'relay', types, read, sink }, runtime);
  return {
    catchUp: (call) => follower.catchUp(call),
    now: () => now,
    position: async () => (await sink.position()) ?? 0,
  };
}

async function overdue(db: Queries, now: number): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `SELECT id FROM ledger.tasks WHERE due_at < $1 ORDER BY due_at LIMIT ${CLOSED_AT_ONCE}`,
    [now],
  );
  return rows.map(({ id }) => id);
}

function newsOf({ before, task, entry }: Change, traceparent?: string): NewEntry[] {
  const news = (type: string, key: string) => ({
    type,
    data: summaryOf(task),
    once: `${type} ${key}`,
    traceparent,
  });
  return [
    ...(before ? [] : [news('task.requested', task.id)]),
    ...(isPaid(task) && !isPaid(before) ? [news('task.settled', `${entry?.seq}`)] : []),
    ...(isFinal(task) && !(before && isFinal(before)) ? [news('task.closed', task.id)] : []),
  ];
}

/** The ledger's own feed is kept, so that its followers hear nothing twice. */
export function forgetLog(db: Database): Promise<void> {
  return db.transaction(async (tx) => {
    await rewind(tx, 'ledger', CURSOR);
    await tx.script(`TRUNCATE ${BOOK_TABLES}`);
    await forgetVotes(tx);
  });
}
