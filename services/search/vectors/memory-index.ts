import { type Filter, Postings } from '../ranking/postings.js';
import { type Scored, Top } from '../ranking/top.js';
import { TILE_SLOTS, Tiles } from './tiles.js';
import { inverseLength, type Vector } from './vector.js';
import type { Point, VectorIndex } from './vector-index.js';

/** Compares the query with every vector that passes the filter, so it is exact under any filter. */
export class MemoryIndex implements VectorIndex {
  readonly #postings = new Postings();
  readonly #inverseLengths: number[] = [];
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
      this.#postings.remove(key);
      if (!vector) continue;
      const slot = this.#postings.put(key, labels);
      this.#tiles.set(slot, vector);
      this.#inverseLengths[slot] = inverseLength(vector);
    }
    this.#position = through;
  }

  async nearest(query: Vector, filter: Filter, limit: number): Promise<Scored[]> {
    const passing = this.#postings.select(filter);
    const inverseLengths = this.#inverseLengths;
    const multiply = this.#tiles.multiplierBy(query);
    const scale = inverseLength(query);
    const top = new Top(limit);

    // Jumps to the next slot that passes, and scores the rest of its tile.
    for (let slot = passing.indexOf(1); slot !== -1; slot = passing.indexOf(1, slot)) {
      const first = slot - (slot % TILE_SLOTS);
      const sums = multiply(first / TILE_SLOTS);
      for (const end = Math.min(first + TILE_SLOTS, passing.length); slot < end; slot++) {
        const score = (sums[slot - first] as number) * (inverseLengths[slot] as number) * scale;
        if (score > 0 && score >= top.floor && passing[slot]) top.offer(this.#postings.keyAt(slot), score);
      }
    }
    return top.items;
  }

  async compare(query: Vector, keys: string[]): Promise<Scored[]> {
    const multiply = this.#tiles.multiplierBy(query);
    const scale = inverseLength(query);
    return keys.flatMap((key) => {
      const slot = this.#postings.slotOf(key);
      if (slot === undefined) return [];
      const sum = multiply(Math.floor(slot / TILE_SLOTS))[slot % TILE_SLOTS] as number;
      return { key, score: sum * (this.#inverseLengths[slot] as number) * scale };
    });
  }
}
