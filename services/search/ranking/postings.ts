import { LRUCache } from 'lru-cache';

/** Holds for an entry that has any of the labels or, when negated, none. */
export interface Clause {
  labels: string[];
  isNegated?: boolean;
}

/** An entry passes if every clause holds. */
export type Filter = Clause[];

// A posting is one small integer: a slot, and how often the term occurs there.
const COUNT_BITS = 4;
const MAX_COUNT = 2 ** COUNT_BITS - 1;
export const slotIn = (posting: number): number => posting >> COUNT_BITS;
export const countIn = (posting: number): number => posting & MAX_COUNT;

const MIN_SWEEP_SLOTS = 64;
const MAX_CACHED_SELECTIONS = 8;

/** An inverted index. Each key has a slot, a small number by which its owner can keep more in flat arrays. */
export class Postings {
  readonly #slots = new Map<string, number>();
  readonly #keys: string[] = [];
  readonly #lists = new Map<string, number[]>();
  readonly #selections = new LRUCache<string, Uint8Array>({ max: MAX_CACHED_SELECTIONS });
  #isLive = new Uint8Array(1024);
  /** Slots whose postings are still in the lists. A sweep frees them. */
  #dead: number[] = [];
  #free: number[] = [];

  get size(): number {
    return this.#slots.size;
  }

  /** 1 for each slot in use. */
  get live(): Uint8Array {
    return this.#isLive.subarray(0, this.#keys.length);
  }

  slotOf(key: string): number | undefined {
    return this.#slots.get(key);
  }

  keyAt(slot: number): string {
    return this.#keys[slot] as string;
  }

  /** Dead slots included: check them against `live`. */
  listOf(term: string): readonly number[] {
    return this.#lists.get(term) ?? [];
  }

  keysWith(term: string): string[] {
    const slots = this.listOf(term).map(slotIn);
    return slots.filter((slot) => this.#isLive[slot]).map((slot) => this.keyAt(slot));
  }

  /** Replaces what the key had, and gives its new slot. */
  put(key: string, terms: string[]): number {
    this.remove(key);
    const slot = this.#free.pop() ?? this.#keys.length;
    if (slot === this.#isLive.length) {
      const wider = new Uint8Array(slot * 2);
      wider.set(this.#isLive);
      this.#isLive = wider;
    }
    this.#slots.set(key, slot);
    this.#keys[slot] = key;
    this.#isLive[slot] = 1;
    for (const term of terms) this.#post(term, slot);
    return slot;
  }

  remove(key: string): void {
    if (this.#selections.size > 0) this.#selections.clear();
    const slot = this.#slots.get(key);
    if (slot === undefined) return;
    this.#slots.delete(key);
    this.#isLive[slot] = 0;
    if (this.#dead.push(slot) > Math.max(MIN_SWEEP_SLOTS, this.size / 4)) this.#sweep();
  }

  /** 1 for each slot that passes. */
  select(filter: Filter): Uint8Array {
    const name = JSON.stringify(filter);
    const passing = this.#selections.get(name) ?? this.#applyClauses(filter);
    this.#selections.set(name, passing);
    return passing;
  }

  #applyClauses(filter: Filter): Uint8Array {
    let passing = this.live;
    for (const { labels, isNegated } of filter) {
      const before = passing;
      passing = isNegated ? before.slice() : new Uint8Array(before.length);
      for (const label of labels) {
        for (const posting of this.listOf(label)) {
          const slot = slotIn(posting);
          passing[slot] = isNegated ? 0 : (before[slot] as number);
        }
      }
    }
    return passing;
  }

  #post(term: string, slot: number): void {
    const list = this.#lists.get(term);
    const last = list?.at(-1);
    const posting = (slot << COUNT_BITS) + 1;
    // A term is often a slice of a long text, all of which V8 would keep. The clone stands alone.
    if (!list) this.#lists.set(structuredClone(term), [posting]);
    else if (last === undefined || slotIn(last) !== slot) list.push(posting);
    else if (countIn(last) < MAX_COUNT) list[list.length - 1] = last + 1;
  }

  #sweep(): void {
    for (const [term, list] of this.#lists) {
      const kept = list.filter((posting) => this.#isLive[slotIn(posting)]);
      if (kept.length === 0) this.#lists.delete(term);
      else if (kept.length < list.length) this.#lists.set(term, kept);
    }
    this.#free = this.#free.concat(this.#dead);
    this.#dead = [];
  }
}
