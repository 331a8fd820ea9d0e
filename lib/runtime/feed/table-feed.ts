import type { FeedHead, FeedPage, FeedRequest } from '#proto/common/v1/common';
import type { Bus } from '../bus.js';
import { type Database, only, type Transaction } from '../database/database.js';
import { binaryArray } from '../database/params.js';
import { shared } from '../merge.js';
import { type ServiceName, schemaOf } from '../service.js';
import { activeTraceparent } from '../telemetry.js';
import { announce } from './news.js';
import { readFeedPage } from './page.js';

/** For the migrations of a service that keeps a TableFeed. */
export const feedTables = (schema: string): string => `
  CREATE TABLE ${schema}.feed_head (seq bigint NOT NULL, time bigint NOT NULL);
  INSERT INTO ${schema}.feed_head VALUES (0, 0);
  CREATE TABLE ${schema}.feed (
    seq bigint PRIMARY KEY,
    time bigint NOT NULL,
    type text NOT NULL,
    json text NOT NULL,
    once text COLLATE "C",
    traceparent text
  );
  CREATE UNIQUE INDEX ON ${schema}.feed (once) WHERE once IS NOT NULL;`;

export interface NewEntry {
  type: string;
  data: unknown;
  /** An entry is left out if the feed already has one with this key, so a rebuild repeats nothing. */
  once?: string;
  /** The trace that caused it, when that is not the active one. */
  traceparent?: string | undefined;
}

/** A service's changes, numbered without gaps in commit order. (The relay's feed is its log.) */
export class TableFeed {
  readonly #db: Database;
  readonly #bus: Bus;
  readonly #service: ServiceName;
  readonly #schema: string;
  readonly head: () => Promise<FeedHead>;

  constructor(service: ServiceName, { db, bus }: { db: Database; bus: Bus }) {
    this.#db = db;
    this.#bus = bus;
    this.#service = service;
    this.#schema = schemaOf(service);
    this.head = shared(async () =>
      only(await db.query<FeedHead>(`SELECT seq, time FROM ${this.#schema}.feed_head`)),
    );
  }

  /** Holds the feed's lock until the commit, so call it last in the transaction that makes the change. */
  async append(tx: Transaction, entries: NewEntry[]): Promise<void> {
    if (entries.length === 0) return;
    const schema = this.#schema;
    const column = (pick: (entry: NewEntry) => string | undefined) =>
      binaryArray(
        'text',
        entries.map((entry) => pick(entry) ?? ''),
      );
    const [, heads] = await Promise.all([
      tx.query(`SELECT FROM ${schema}.feed_head FOR UPDATE`),
      tx.query<FeedHead>(
        `WITH head AS MATERIALIZED (
           SELECT seq, greatest(time, floor(extract(epoch FROM clock_timestamp()))::bigint) AS time
           FROM ${schema}.feed_head
         ), added AS (
           INSERT INTO ${schema}.feed
           SELECT (SELECT seq FROM head) + row_number() OVER (ORDER BY n), (SELECT time FROM head),
             type, json, nullif(once, ''), nullif(traceparent, '')
           FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
             WITH ORDINALITY AS given (type, json, once, traceparent, n)
           WHERE (SELECT true FROM ${schema}.feed WHERE feed.once = given.once COLLATE "C") IS NULL
           RETURNING 1
         )
         UPDATE ${schema}.feed_head SET seq = seq + (SELECT count(*) FROM added), time = (SELECT time FROM head)
         RETURNING seq, time`,
        [
          column(({ type }) => type),
          column(({ data }) => JSON.stringify(data)),
          column(({ once }) => once),
          column(({ traceparent }) => traceparent ?? activeTraceparent()),
        ],
      ),
    ]);
    tx.afterCommit(() => announce(this.#bus, this.#service, only(heads)));
  }

  async read(request: FeedRequest): Promise<FeedPage> {
    const entries = `SELECT seq, time, type, json, NULL::text[] AS visibility_changes, traceparent FROM ${this.#schema}.feed`;
    return readFeedPage(this.#db, entries, await this.head(), request);
  }
}
