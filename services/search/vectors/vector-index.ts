import type { Filter } from '../ranking/postings.js';
import type { Scored } from '../ranking/top.js';
import type { Vector } from './vector.js';

/** An entry as it now is. One without a vector has been deleted. */
export interface Point {
  key: string;
  vector: Vector | undefined;
  labels: string[];
}

/** The vectors of one model. Scores are cosines. e2e/vector-index.test.ts is the contract. */
export interface VectorIndex {
  /** The version of the entries that it holds. It lives with the vectors, so the two are lost together. */
  position(): Promise<number>;
  /** Takes points as they were at version `through`, then moves there. Nothing newer is overwritten. */
  apply(points: Point[], through: number): Promise<void>;
  /** The most similar of those that pass the filter and have a cosine above zero, best first. */
  nearest(query: Vector, filter: Filter, limit: number): Promise<Scored[]>;
  /** In any order. Keys that it does not hold are left out. */
  compare(query: Vector, keys: string[]): Promise<Scored[]>;
}
