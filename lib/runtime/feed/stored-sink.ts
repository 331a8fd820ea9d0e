import type { FeedPage } from '#proto/common/v1/common';
import type { Database, Queries, Transaction } from '../database/database.js';
import { tracedTogether } from '../telemetry.js';
import type { Sink } from './follower.js';

/** For the migrations of a service that follows feeds into its own tables. */
export const cursorsTable = (schema: string): string =>
  `CREATE TABLE ${schema}.cursors (name text PRIMARY KEY, seq bigint NOT NULL);`;

interface StoredSinkOptions {
  schema: string;
  /** Tells this follower's cursor from the service's others. */
  name: string;
  apply(tx: Transaction, page: FeedPage): Promise<void>;
  /** Whether there is work to do at this time of the feed's clock, even with nothing new to read. */
  isDue?(time: number): Promise<boolean>;
}

/** A sink whose cursor moves in the same transaction as what it derives, so replicas apply each page once. */
export function storedSink(db: Database, { schema, name, apply, isDue }: StoredSinkOptions): Sink {
  return {
    name: `${schema}.${name}`,

    async position() {
      const [row] = await db.query<{ seq: number }>(`SELECT seq FROM ${schema}.cursors WHERE name = $1`, [
        name,
      ]);
      if (!row) await setCursor(db, schema, name, 'DO NOTHING');
      return row?.seq ?? 0;
    },

    async commit(from, page) {
      if (page.through === from && !(await isDue?.(page.headTime))) return true;
      return tracedTogether(`${schema}.follow ${name}`, page.entries, () =>
        db.transaction(async (tx) => {
          const moved = await tx.query(
            `UPDATE ${schema}.cursors SET seq = $3 WHERE name = $1 AND seq = $2 RETURNING seq`,
            [name, from, page.through],
          );
          if (moved.length > 0) await apply(tx, page);
          return moved.length > 0;
        }),
      );
    },
  };
}

/** Sends a follower back to the start. Call it first in the transaction that clears what it derived. */
export const rewind = (tx: Transaction, schema: string, name: string): Promise<unknown> =>
  setCursor(tx, schema, name, 'DO UPDATE SET seq = 0');

function setCursor(db: Queries, schema: string, name: string, ifPresent: string): Promise<unknown> {
  return db.query(`INSERT INTO ${schema}.cursors VALUES ($1, 0) ON CONFLICT (name) ${ifPresent}`, [name]);
}
