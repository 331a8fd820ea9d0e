// The transparency log's Merkle tree, as RFC 6962 §2.1 defines it.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';

export const HASH_BYTES = 32;

export interface Leaf {
  seq: number;
  receivedAt: number;
  id: string;
}

/** The leaves from `start` up to but not including `end`. The entry with seq 1 is leaf 0. */
export type Range = [start: number, end: number];

export interface Tree {
  size: number;
  root: Uint8Array;
}

/** SHA-256 of 0x00, then seq and received_at as big-endian 64-bit integers, then the 32 bytes of the id. */
export function leafHash({ seq, receivedAt, id }: Leaf): Uint8Array {
  const word = (value: number) => value.toString(16).padStart(16, '0');
  return sha256(hexToBytes(`00${word(seq)}${word(receivedAt)}${id}`));
}

// Reused, since an array of this size costs more to make than to hash.
const nodeInput = new Uint8Array(1 + 2 * HASH_BYTES).fill(1, 0, 1);

function nodeHash(left: Uint8Array, right: Uint8Array): Uint8Array {
  if (left.length !== HASH_BYTES || right.length !== HASH_BYTES) throw new Error('not a SHA-256 hash');
  nodeInput.set(left, 1);
  nodeInput.set(right, 1 + HASH_BYTES);
  return sha256(nodeInput);
}

export const sameHash = (a: Uint8Array, b: Uint8Array): boolean => bytesToHex(a) === bytesToHex(b);

/** The hash of a range, from the hashes of its complete subtrees, largest first. */
export const joinSubtrees = (hashes: Uint8Array[]): Uint8Array =>
  hashes.length === 0 ? sha256(new Uint8Array()) : hashes.reduceRight((right, left) => nodeHash(left, right));

/** Computes a root leaf by leaf, holding one hash for each level. */
export class TreeHasher implements Tree {
  size = 0;
  readonly #subtrees: Uint8Array[] = [];

  add(leaf: Uint8Array): void {
    this.#subtrees.push(leaf);
    for (let count = ++this.size; count % 2 === 0; count /= 2)
      this.#subtrees.push(joinSubtrees(this.#subtrees.splice(-2)));
  }

  get root(): Uint8Array {
    return joinSubtrees(this.#subtrees);
  }
}

export function rootOf(leaves: Iterable<Uint8Array>): Uint8Array {
  const hasher = new TreeHasher();
  for (const leaf of leaves) hasher.add(leaf);
  return hasher.root;
}

function largestPowerOfTwo(atMost: number): number {
  let power = 1;
  while (power * 2 <= atMost) power *= 2;
  return power;
}

/** A range that the tree has a node for, cut into complete subtrees, largest first. */
export function subtreesOf([start, end]: Range): Range[] {
  if (start === end) return [];
  const middle = start + largestPowerOfTwo(end - start);
  return [[start, middle], ...subtreesOf([middle, end])];
}

/** Walks down from the root towards `leaf` until `stopsAt`. Gives where it stopped and the siblings passed, lowest first. */
function descend(
  size: number,
  leaf: number,
  stopsAt: (range: Range) => boolean,
): { node: Range; siblings: Range[] } {
  let node: Range = [0, size];
  const siblings: Range[] = [];
  while (!stopsAt(node)) {
    const middle: number = node[0] + largestPowerOfTwo(node[1] - node[0] - 1);
    const [left, right]: [Range, Range] = [
      [node[0], middle],
      [middle, node[1]],
    ];
    siblings.unshift(leaf < middle ? right : left);
    node = leaf < middle ? left : right;
  }
  return { node, siblings };
}

const areInOrder = (...counts: number[]): boolean =>
  counts.every((count, index) => Number.isSafeInteger(count) && count >= (counts[index - 1] ?? 0));

/** The nodes whose hashes prove that leaf `index` is in the tree of `size` leaves. */
export function inclusionPath(index: number, size: number): Range[] {
  return descend(size, index, ([start, end]) => end - start === 1).siblings;
}

/** The nodes whose hashes prove that the tree of `size` leaves extends the one of `oldSize`. */
export function consistencyPath(oldSize: number, size: number): Range[] {
  if (oldSize === 0 || oldSize === size) return [];
  const { node, siblings } = descend(size, oldSize - 1, ([, end]) => end === oldSize);
  // A node that starts at 0 is the old tree itself, whose root the verifier has.
  return node[0] === 0 ? siblings : [node, ...siblings];
}

/** Hashes upwards from `node`. A sibling for which `skips` holds is passed over. */
function climb(
  node: Uint8Array,
  leaf: number,
  path: Range[],
  proof: Uint8Array[],
  skips = (_start: number) => false,
) {
  return proof.reduce((hash, sibling, step) => {
    const [start = 0] = path[step] ?? [];
    if (skips(start)) return hash;
    return start > leaf ? nodeHash(hash, sibling) : nodeHash(sibling, hash);
  }, node);
}

const fits = (proof: Uint8Array[], path: Range[]): boolean =>
  proof.length === path.length && proof.every((hash) => hash.length === HASH_BYTES);

export function verifyInclusion(leaf: Uint8Array, index: number, tree: Tree, proof: Uint8Array[]): boolean {
  if (!areInOrder(index, index + 1, tree.size)) return false;
  const path = inclusionPath(index, tree.size);
  return fits(proof, path) && sameHash(climb(leaf, index, path, proof), tree.root);
}

export function verifyConsistency(old: Tree, tree: Tree, proof: Uint8Array[]): boolean {
  if (!areInOrder(old.size, tree.size)) return false;
  const path = consistencyPath(old.size, tree.size);
  if (!fits(proof, path)) return false;
  if (old.size === 0) return sameHash(old.root, joinSubtrees([]));

  const startsWithNode = path[0]?.[1] === old.size;
  const [node = old.root, ...siblings] = startsWithNode ? proof : [old.root, ...proof];
  const rootFrom = (skips?: (start: number) => boolean) =>
    climb(node, old.size - 1, path.slice(startsWithNode ? 1 : 0), siblings, skips);
  return (
    sameHash(
      rootFrom((start) => start >= old.size),
      old.root,
    ) && sameHash(rootFrom(), tree.root)
  );
}
