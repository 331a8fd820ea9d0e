import { type Change, isPaid } from '#lib/protocol/book';
import { Kind } from '#lib/protocol/kinds';
import { isFinal, TASK_KINDS } from '#lib/protocol/task';
import type { Database, Queries, Transaction } from '#lib/runtime/database/database';
import { Follower } from '#lib/runtime/feed/follower';
import { rewind, storedSink } from '#lib/runtime/feed/stored-sink';
import type { NewEntry, TableFeed } from '#lib/runtime/feed/table-feed';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedPage } from '#proto/common/v1/common';
import type { LogInfo } from '#proto/relay/v1/relay';
import { BOOK_TABLES, loadBook, saveBook } from './book-store.js';
import { summaryOf } from './task-list.js';

const CURSOR = 'log';
const KINDS = [...TASK_KINDS, Kind.appointment];
const CLOSED_AT_ONCE = 2000;

export function followLog(runtime: ServiceRuntime<'relay'>, feed: TableFeed): Follower {
  const { db, services } = runtime;
  let info: LogInfo;

  async function apply(tx: Transaction, page: FeedPage): Promise<void> {
    if (page.entries.length > 0) {
      const entries = page.entries.map(({ seq, time, json }) => ({
        seq,
        receivedAt: time,
        event: JSON.parse(json),
      }));
      const book = await loadBook(tx, info, entries, []);
      const changes = entries.flatMap((entry) => book.apply(entry));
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

  async function closeOverdue(tx: Transaction, now: number): Promise<void> {
    for (let ids = await overdue(tx, now); ids.length > 0; ids = await overdue(tx, now)) {
      const book = await loadBook(tx, info, [], ids);
      const changes = book.passTime(now);
      await saveBook(tx, book, changes);
      await feed.append(
        tx,
        changes.flatMap((change) => newsOf(change)),
      );
    }
  }

  const isDue = async (now: number) => (await overdue(db, now)).length > 0;
  return new Follower(
    {
      feed: 'relay',
      types: KINDS.map(String),
      async read(request, call) {
        info ??= await services.relay.getLogInfo({}, call);
        return services.relay.readFeed(request, call);
      },
      sink: storedSink(db, { schema: 'ledger', name: CURSOR, apply, isDue }),
    },
    runtime,
  );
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
  });
}
