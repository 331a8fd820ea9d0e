import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { only, type Transaction } from '#lib/runtime/database/database';
import { merged } from '#lib/runtime/merge';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import { activeTraceparent } from '#lib/runtime/telemetry';
import type { Context } from '../context.js';
import { SYSTEM_USER_ID } from '../migrations.js';
import type { Entry, Kind } from './collection.js';
import { type Change, save } from './save.js';

const MAX_SLUG_CHARS = 60;
const MAX_BATCH = 200;
const MAX_ATTEMPTS = 5;
/** After this many clashes, a name is so common that its ids get longer. */
const SHORT_ID_DRAWS = 4;
const UNIQUE_VIOLATION = '23505';

/** A record that waits for its id. */
export interface Draft<Stored> {
  name: string;
  /** A draft that repeats this key is not stored, and gets the first one's id. */
  once?: string | undefined;
  withId(id: string): Change<Stored>;
  alsoWrite?(tx: Transaction, id: string): Promise<unknown>;
}

export function slugOf(name: string): string {
  const words = name.toLowerCase().split(/[^a-z0-9]+/);
  return words.filter(Boolean).join('-').slice(0, MAX_SLUG_CHARS);
}

let lastCreatedUs = 0;

/** What every new record starts with. Those made in one millisecond still list in order. */
export function newEntry(call: Call): Omit<Entry, 'id'> {
  const { userId, tokenId } = authorise(call, 'write');
  lastCreatedUs = Math.max(lastCreatedUs + 1, Date.now() * 1000);
  return {
    revision: 0,
    created_us: lastCreatedUs,
    owner_user_id: userId ?? SYSTEM_USER_ID,
    owner_token_id: userId ? null : tokenId,
  };
}

/** A transaction that inserts a key, run again if another one inserted the same key meanwhile. */
export async function inserting<T>({ db }: Context, work: (tx: Transaction) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await db.transaction(work);
    } catch (error) {
      const isClash = error instanceof pg.DatabaseError && error.code === UNIQUE_VIOLATION;
      if (!isClash || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** An unused id for each name. */
export async function freeIds(
  tx: Transaction,
  { type, table }: { type: string; table: string },
  names: string[],
): Promise<string[]> {
  const ids: string[] = [];
  const drawn = new Set<string>();
  let waiting = names.map((name, index) => ({ slug: slugOf(name) || type, index }));
  for (let draw = 1; waiting.length > 0; draw++) {
    const tried = waiting.map(
      ({ slug }) => `${slug}-${randomBytes(draw > SHORT_ID_DRAWS ? 4 : 2).toString('hex')}`,
    );
    const taken = await tx.query<{ id: string }>(`SELECT id FROM ${table} WHERE id = ANY ($1::text[])`, [
      tried,
    ]);
    for (const { id } of taken) drawn.add(id);
    waiting = waiting.filter(({ index }, place) => {
      const id = tried[place] as string;
      const isTaken = drawn.has(id);
      drawn.add(id);
      ids[index] = id;
      return isTaken;
    });
  }
  return ids;
}

/** Stores a new record and gives its id. Whatever is waiting is committed together. */
export function creator<Stored extends Entry>(
  context: Context,
  kind: Kind<Stored>,
): (draft: Draft<Stored>) => Promise<string> {
  type Traced = Draft<Stored> & { traceparent?: string | undefined };

  async function insertAll(tx: Transaction, drafts: Traced[]): Promise<string[]> {
    const names = drafts.map(({ name }) => name);
    const ids = await freeIds(tx, kind, names);
    const named = drafts.map((draft, index) => ({ ...draft, id: ids[index] as string }));
    const changes = named.map(({ withId, id, traceparent }) => ({ ...withId(id), traceparent }));
    await Promise.all([
      ...named.map(({ alsoWrite, id }) => alsoWrite?.(tx, id)),
      save(context, tx, kind, changes),
    ]);
    return ids;
  }

  async function insertOnce(tx: Transaction, draft: Draft<Stored>): Promise<string> {
    const [earlier] = await tx.query<{ id: string }>('SELECT id FROM registry.creations WHERE once = $1', [
      draft.once,
    ]);
    if (earlier) return earlier.id;
    const id = only(await insertAll(tx, [draft]));
    await tx.query('INSERT INTO registry.creations VALUES ($1, $2)', [draft.once, id]);
    return id;
  }

  const insertMerged = merged((drafts: Traced[]) => inserting(context, (tx) => insertAll(tx, drafts)), {
    concurrency: 1,
    maxWeight: MAX_BATCH,
  });
  return (draft) =>
    draft.once
      ? inserting(context, (tx) => insertOnce(tx, draft))
      : insertMerged({ ...draft, traceparent: activeTraceparent() });
}
