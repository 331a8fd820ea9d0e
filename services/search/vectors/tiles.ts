// Cosines of one query with many vectors, in WebAssembly for its SIMD.
//
// Vectors lie in tiles of 32. A tile starts with their inverse lengths, and then has one cache line for
// each pair of dimensions, which holds that pair for all 32. So a line is multiplied four vectors to an
// instruction, sums never leave their registers, and a pair in which the query is zero is not read at all.

import { compile } from 'watr';
import { inverseLength, type Vector } from './vector.js';

export const TILE_SLOTS = 32;
const FLOATS_BYTES = TILE_SLOTS * 4;
const LINE_BYTES = TILE_SLOTS * 2;
const PAGE_BYTES = 65_536;

// The first page holds a tile's cosines, then the query: for each pair, its line's offset and two 16-bit weights.
const QUERY_AT = FLOATS_BYTES;
const PAIR_BYTES = 8;

const eachSum = (code: (index: number) => string): string =>
  Array.from({ length: TILE_SLOTS / 4 }, (_, index) => code(index)).join('\n');

const KERNEL = `(module
  (memory (export "memory") 1)
  (func (export "score") (param $tile i32) (param $end i32) (param $scale f32) (param $floor f32) (result i32)
    (local $pair i32) (local $line i32) (local $weights v128) (local $cosines v128) (local $reached i32)
    ${eachSum((n) => `(local $sum${n} v128)`)}
    (local.set $pair (i32.const ${QUERY_AT}))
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
    ${eachSum(
      (n) => `(local.set $cosines (f32x4.mul (f32x4.splat (local.get $scale))
          (f32x4.mul (f32x4.convert_i32x4_s (local.get $sum${n})) (v128.load offset=${n * 16} (local.get $tile)))))
        (v128.store (i32.const ${n * 16}) (local.get $cosines))
        (local.set $reached (i32.or (local.get $reached) (i32.shl
          (i32x4.bitmask (f32x4.ge (local.get $cosines) (f32x4.splat (local.get $floor)))) (i32.const ${n * 4}))))`,
    )}
    (local.get $reached)))`;

interface Kernel {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  score(tile: number, queryEnd: number, scale: number, floor: number): number;
}

// TypeScript declares WebAssembly only along with the DOM.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

const kernelModule = new WebAssembly.Module(compile(KERNEL));

/** One query's view of the tiles. It is good until they are next used. */
export interface Scorer {
  /** Fills `cosines` for a tile, and gives a bit for each that is at least `floor`. */
  score(tile: number, floor: number): number;
  cosines: Float32Array;
}

export class Tiles {
  readonly #kernel = new WebAssembly.Instance(kernelModule).exports;
  readonly #tileBytes: number;

  constructor(width: number) {
    this.#tileBytes = FLOATS_BYTES + Math.ceil(width / 2) * LINE_BYTES;
  }

  set(slot: number, vector: Vector): void {
    const { memory } = this.#kernel;
    const tile = this.#addressOf(Math.floor(slot / TILE_SLOTS));
    const lacking = tile + this.#tileBytes - memory.buffer.byteLength;
    // In large steps, since each one costs a garbage collection. Untouched pages take no memory.
    if (lacking > 0) memory.grow(Math.ceil((lacking + tile / 4) / PAGE_BYTES));

    const place = slot % TILE_SLOTS;
    new DataView(memory.buffer).setFloat32(tile + place * 4, inverseLength(vector), true);
    const bytes = new Int8Array(memory.buffer, tile + FLOATS_BYTES + place * 2);
    for (let index = 0; index < vector.length; index++)
      bytes[(index >> 1) * LINE_BYTES + (index & 1)] = vector[index] as number;
  }

  scorerFor(query: Vector): Scorer {
    const { memory, score } = this.#kernel;
    const view = new DataView(memory.buffer);
    let end = QUERY_AT;
    for (let index = 0; index < query.length; index += 2) {
      const first = query[index] ?? 0;
      const second = query[index + 1] ?? 0;
      if (first === 0 && second === 0) continue;
      view.setInt32(end, FLOATS_BYTES + (index >> 1) * LINE_BYTES, true);
      view.setInt16(end + 4, first, true);
      view.setInt16(end + 6, second, true);
      end += PAIR_BYTES;
    }
    const scale = inverseLength(query);
    return {
      score: (tile, floor) => score(this.#addressOf(tile), end, scale, floor),
      cosines: new Float32Array(memory.buffer, 0, TILE_SLOTS),
    };
  }

  #addressOf(tile: number): number {
    return PAGE_BYTES + tile * this.#tileBytes;
  }
}
