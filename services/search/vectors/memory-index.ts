import { type Filter, Postings } from '../ranking/postings.js';
import { type Scored, Top } from '../ranking/top.js';
import { TILE_SLOTS, Tiles } from './tiles.js';
import type { Vector } from './vector.js';
import type { Point, VectorIndex } from './vector-index.js';

/** Just above zero, in 32 bits. */
const LEAST_COSINE = 1e-30;

/** Compares the query with every vector, so it is exact under any filter. */
export class MemoryIndex implements VectorIndex {
  readonly #postings = new Postings();
  readonly #tiles: Tiles;
  #position = 0;

  constructor(width: number) {
    this.#tiles = new Tiles(width);
  }

  async position(): Promise<number> {
    return this.#position;
  }

  async apply(points: Point[], through: number): Promise<void> {
    if (through <= this.#position) return;
    for (const { key, vector, labels } of points) {
      if (vector) this.#tiles.set(this.#postings.put(key, labels), vector);
      else this.#postings.remove(key);
    }
    this.#position = through;
  }

  async nearest(query: Vector, filter: Filter, limit: number): Promise<Scored[]> {
    const passing = this.#postings.select(filter);
    const { score, cosines } = this.#tiles.scorerFor(query);
    const top = new Top(limit, LEAST_COSINE);
    for (let first = 0; first < passing.length; first += TILE_SLOTS) {
      // Visits each set bit, lowest first.
      for (let bits = score(first / TILE_SLOTS, top.floor); bits !== 0; bits &= bits - 1) {
        const place = 31 - Math.clz32(bits & -bits);
        if (passing[first + place]) top.offer(this.#postings.keyAt(first + place), cosines[place] as number);
      }
    }
    return top.items;
  }

  async compare(query: Vector, keys: string[]): Promise<Scored[]> {
    const { score, cosines } = this.#tiles.scorerFor(query);
    return keys.flatMap((key) => {
      const slot = this.#postings.slotOf(key);
      if (slot === undefined) return [];
      score(Math.floor(slot / TILE_SLOTS), 0);
      return { key, score: cosines[slot % TILE_SLOTS] as number };
    });
  }
}
