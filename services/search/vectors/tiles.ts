// Dot products of one query with many vectors, in WebAssembly for its SIMD.
//
// Vectors lie in tiles of 32. A tile has one cache line for each pair of dimensions, which holds that
// pair for all 32. So a line is multiplied four vectors to an instruction, sums never leave their
// registers, and a pair in which the query is zero is not read at all.

import { compile } from 'watr';
import type { Vector } from './vector.js';

export const TILE_SLOTS = 32;
const LINE_BYTES = TILE_SLOTS * 2;
const PAGE_BYTES = 65_536;

// The first page holds a tile's sums, then the query: for each pair, its line's offset and two 16-bit weights.
const QUERY_AT = TILE_SLOTS * 4;
const PAIR_BYTES = 8;

const eachSum = (code: (index: number) => string): string =>
  Array.from({ length: TILE_SLOTS / 4 }, (_, index) => code(index)).join('\n');

const KERNEL = `(module
  (memory (export "memory") 1)
  (func (export "multiply") (param $tile i32) (param $pair i32) (param $end i32)
    (local $line i32) (local $weights v128) ${eachSum((n) => `(local $sum${n} v128)`)}
    (block $done (loop $next
      (br_if $done (i32.eq (local.get $pair) (local.get $end)))
      (local.set $line (i32.add (local.get $tile) (i32.load (local.get $pair))))
      (local.set $weights (v128.load32_splat offset=4 (local.get $pair)))
      ${eachSum(
        (n) => `(local.set $sum${n} (i32x4.add (local.get $sum${n})
          (i32x4.dot_i16x8_s (v128.load8x8_s offset=${n * 8} (local.get $line)) (local.get $weights))))`,
      )}
      (local.set $pair (i32.add (local.get $pair) (i32.const ${PAIR_BYTES})))
      (br $next)))
    ${eachSum((n) => `(v128.store (i32.const ${n * 16}) (local.get $sum${n}))`)}))`;

interface Kernel {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  multiply(tile: number, firstPair: number, end: number): void;
}

// TypeScript declares WebAssembly only along with the DOM.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

const kernelModule = new WebAssembly.Module(compile(KERNEL));

export class Tiles {
  readonly #kernel = new WebAssembly.Instance(kernelModule).exports;
  readonly #tileBytes: number;

  constructor(width: number) {
    this.#tileBytes = Math.ceil(width / 2) * LINE_BYTES;
  }

  set(slot: number, vector: Vector): void {
    const { memory } = this.#kernel;
    const tile = this.#addressOf(Math.floor(slot / TILE_SLOTS));
    const lacking = tile + this.#tileBytes - memory.buffer.byteLength;
    // In large steps, since each one costs a garbage collection. Untouched pages take no memory.
    if (lacking > 0) memory.grow(Math.ceil((lacking + tile / 4) / PAGE_BYTES));
    const bytes = new Int8Array(memory.buffer, tile + (slot % TILE_SLOTS) * 2);
    for (let index = 0; index < vector.length; index++)
      bytes[(index >> 1) * LINE_BYTES + (index & 1)] = vector[index] as number;
  }

  /** A function from a tile's number to its 32 dot products. It is good until this is next used. */
  multiplierBy(query: Vector): (tile: number) => Int32Array {
    const { memory, multiply } = this.#kernel;
    const view = new DataView(memory.buffer);
    let end = QUERY_AT;
    for (let index = 0; index < query.length; index += 2) {
      const [first, second] = [query[index] ?? 0, query[index + 1] ?? 0];
      if (first === 0 && second === 0) continue;
      view.setInt32(end, (index >> 1) * LINE_BYTES, true);
      view.setInt16(end + 4, first, true);
      view.setInt16(end + 6, second, true);
      end += PAIR_BYTES;
    }
    const sums = new Int32Array(memory.buffer, 0, TILE_SLOTS);
    return (tile) => {
      multiply(this.#addressOf(tile), QUERY_AT, end);
      return sums;
    };
  }

  #addressOf(tile: number): number {
    return PAGE_BYTES + tile * this.#tileBytes;
  }
}
