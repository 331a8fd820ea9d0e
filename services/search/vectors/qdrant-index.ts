import { createHash } from 'node:crypto';
import { QdrantClient, type Schemas } from '@qdrant/js-client-rest';
import { unavailable } from '#lib/runtime/refusal';
import type { Filter } from '../ranking/postings.js';
import { byScore, type Scored } from '../ranking/top.js';
import type { Vector } from './vector.js';
import type { Point, VectorIndex } from './vector-index.js';

const TIMEOUT_MS = 30_000;
const VECTOR = 'meaning';
/** The point that holds the position. Like a deleted entry's, it has no vector, so no query finds it. */
const POSITION_ID = 0;

export interface QdrantPlace {
  url: string;
  apiKey: string | undefined;
  /** Starts the name of each collection that this hall owns. */
  hall: string;
}

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

const idOf = (key: string): string =>
  digest(key).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

function conditions(filter: Filter, negated: boolean): Schemas['Condition'][] {
  const clauses = filter.filter(({ isNegated = false }) => isNegated === negated);
  return clauses.map(({ labels }) => ({ key: 'labels', match: { any: labels } }));
}

/** One collection for each model, shared by every replica. Needs Qdrant 1.16, for `update_filter`. */
export class QdrantIndex implements VectorIndex {
  readonly #client: QdrantClient;
  readonly #family: string;
  readonly #name: string;
  readonly #width: number;
  #isPrepared = false;

  constructor({ url, apiKey, hall }: QdrantPlace, model: string, width: number) {
    const { origin, pathname } = new URL(url);
    this.#client = new QdrantClient({
      url: origin,
      // The client's default is 6333, even for a URL that means 80 or 443.
      port: null,
      prefix: pathname.replace(/\/$/, ''),
      apiKey,
      timeout: TIMEOUT_MS,
      checkCompatibility: false,
    });
    this.#family = `guildhall-${hall}-`;
    this.#name = `${this.#family}${width}-${digest(model).slice(0, 12)}`;
    this.#width = width;
  }

  async position(): Promise<number> {
    try {
      if (!this.#isPrepared) await this.#prepare();
      const [point] = await this.#client.retrieve(this.#name, { ids: [POSITION_ID], with_payload: true });
      return Number(point?.payload?.through ?? 0);
    } catch (error) {
      // The collection may be gone. If so, the next try makes it again, at position 0.
      this.#isPrepared = false;
      throw error;
    }
  }

  async apply(points: Point[], through: number): Promise<void> {
    const stored = points.map(({ key, vector, labels }) => ({
      id: idOf(key),
      vector: vector ? { [VECTOR]: [...vector] } : {},
      payload: { key, labels, through },
    }));
    if (stored.length > 0) await this.#write(stored, through);
    await this.#write([{ id: POSITION_ID, vector: {}, payload: { through } }], through);
  }

  async nearest(query: Vector, filter: Filter, limit: number): Promise<Scored[]> {
    if (filter.some(({ labels, isNegated }) => labels.length === 0 && !isNegated)) return [];
    const must = conditions(filter, false);
    // Under a filter that picks entries out, the graph could miss some that belong in the top few.
    const found = await this.#query(
      query,
      { must, must_not: conditions(filter, true) },
      limit,
      must.length > 0,
    );
    return found.filter(({ score }) => score > 0).sort(byScore);
  }

  async compare(query: Vector, keys: string[]): Promise<Scored[]> {
    if (keys.length === 0) return [];
    return this.#query(query, { must: [{ has_id: keys.map(idOf) }] }, keys.length, true);
  }

  async #query(query: Vector, filter: Schemas['Filter'], limit: number, exact: boolean): Promise<Scored[]> {
    const { points } = await this.#client
      .query(this.#name, {
        query: [...query],
        using: VECTOR,
        filter,
        limit,
        params: { exact },
        with_payload: ['key'],
      })
      .catch((error: unknown) => {
        throw unavailable('Qdrant is unavailable', error);
      });
    return points.map(({ payload, score }) => ({ key: String(payload?.key), score }));
  }

  async #write(points: Schemas['PointStruct'][], through: number): Promise<void> {
    const isOlder = { must: [{ key: 'through', range: { lt: through } }] };
    const { status } = await this.#client.upsert(this.#name, { points, update_filter: isOlder, wait: true });
    if (status !== 'completed') throw new Error(`Qdrant did not finish a write: ${status}`);
  }

  async #prepare(): Promise<void> {
    const names = (await this.#client.getCollections()).collections.map(({ name }) => name);
    if (!names.includes(this.#name)) {
      const vectors = { [VECTOR]: { size: this.#width, distance: 'Cosine' as const } };
      await this.#client.createCollection(this.#name, { vectors });
    }
    await this.#client.createPayloadIndex(this.#name, { field_name: 'labels', field_schema: 'keyword' });
    await this.#client.createPayloadIndex(this.#name, { field_name: 'through', field_schema: 'integer' });
    for (const name of names.filter((name) => name.startsWith(this.#family) && name !== this.#name))
      await this.#client.deleteCollection(name);
    this.#isPrepared = true;
  }
}
