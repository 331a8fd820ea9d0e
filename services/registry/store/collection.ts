import { LRUCache } from 'lru-cache';
import { storedTime } from '#lib/api/registry-feed';
import { countFitting, MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Database, Transaction } from '#lib/runtime/database/database';
import { merged } from '#lib/runtime/merge';
import type { Owned } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import { countLabels, labelOf } from './labels.js';
import { type Selection, selectPage, VERSION, type Version } from './select-page.js';

/** Of stored JSON. A record and the replies made from it take several times that. */
const CACHE_BYTES = 10 * 1024 * 1024;
const MAX_MERGED_READS = 256;

export interface Entry extends Owned {
  id: string;
  /** Rises with each change, so that a cached copy can be told from the current one. */
  revision: number;
  /** Unix microseconds: the order of lists. */
  created_us: number;
}

export const createdAt = ({ created_us }: Entry): string => storedTime(created_us / 1000);

/** What differs between the agents and the MCP servers. */
export interface Kind<Stored extends Entry> {
  /** Its entries' type in the feed, and its target type in the audit log. */
  type: 'agent' | 'mcp';
  noun: string;
  table: string;
  /** The table's columns after id, revision and json. All are text. */
  columns: Record<string, (record: Stored) => string>;
  /** Each filter and value that finds the record. */
  filtersOf(record: Stored): [string, string][];
  snapshotOf(record: Stored): object;
  /** Keeps other tables in step with records that are being written. It sends its queries before it waits. */
  alsoWrite?(tx: Transaction, records: Stored[]): Promise<unknown>;
}

/** Reads records. Each read asks the database for the current revision, and parses only what has changed. */
export class Collection<Stored extends Entry> {
  readonly #db: Database;
  readonly #cache = new LRUCache<string, Stored>({ maxSize: CACHE_BYTES });
  /** Concurrent calls share one query. The record is shared too, so it must not be changed. */
  readonly find: (id: string) => Promise<Stored | undefined>;

  constructor(
    readonly kind: Kind<Stored>,
    db: Database,
  ) {
    this.#db = db;
    this.find = merged((ids: string[]) => this.#findAll(ids), {
      concurrency: 2,
      maxWeight: MAX_MERGED_READS,
    });
  }

  async get(id: string): Promise<Stored> {
    return (await this.find(id)) ?? this.#refuseUnknown();
  }

  /** The records as they stand, held until the transaction ends. Unknown ids are left out. */
  async lockAll(tx: Transaction, ids: string[]): Promise<Stored[]> {
    const rows = await tx.query<{ json: string }>(
      `SELECT json FROM ${this.kind.table} WHERE id = ANY ($1::text[]) ORDER BY id FOR UPDATE`,
      [storable(ids)],
    );
    return rows.map(({ json }) => JSON.parse(json));
  }

  async lock(tx: Transaction, id: string): Promise<Stored> {
    return (await this.lockAll(tx, [id]))[0] ?? this.#refuseUnknown();
  }

  /** How many records match each filter, taken alone: `count(['state', 'listed'], ['status', 'active'])`. */
  count(...filters: [string, string][]): Promise<number[]> {
    return countLabels(
      this.#db,
      filters.map((filter) => labelOf(this.kind.type, filter)),
    );
  }

  /** The newest records that match every filter, stopping short at MAX_MESSAGE_BYTES. */
  async list(selection: Selection): Promise<{ records: Stored[]; total: number }> {
    const { versions, total } = await selectPage(this.#db, this.kind, selection);
    const fitting = versions.slice(
      0,
      countFitting(versions, ({ bytes }) => bytes, MAX_MESSAGE_BYTES),
    );
    const loaded = await this.#load(fitting);
    return { records: fitting.flatMap(({ id }) => loaded.get(id) ?? []), total };
  }

  async #findAll(ids: string[]): Promise<(Stored | undefined)[]> {
    const loaded = await this.#load(
      await this.#db.query<Version>(`SELECT ${VERSION} FROM ${this.kind.table} WHERE id = ANY ($1::text[])`, [
        storable(ids),
      ]),
    );
    return ids.map((id) => loaded.get(id));
  }

  async #load(versions: Version[]): Promise<Map<string, Stored>> {
    const loaded = new Map<string, Stored>();
    const missing: string[] = [];
    for (const { id, revision } of versions) {
      const cached = this.#cache.get(id);
      if (cached?.revision === revision) loaded.set(id, cached);
      else missing.push(id);
    }
    if (missing.length === 0) return loaded;
    const sql = `SELECT json FROM ${this.kind.table} WHERE id = ANY ($1::text[])`;
    for (const { json } of await this.#db.query<{ json: string }>(sql, [missing])) {
      const record: Stored = JSON.parse(json);
      this.#cache.set(record.id, record, { size: json.length });
      loaded.set(record.id, record);
    }
    return loaded;
  }

  #refuseUnknown(): never {
    throw new Refusal(404, `${this.kind.noun} not found`);
  }
}

/** Postgres refuses a NUL, which no id has. */
const storable = (ids: string[]): string[] => ids.filter((id) => !id.includes('\0'));
