import type { Vector } from '../vectors/vector.js';
import type { VectorIndex } from '../vectors/vector-index.js';
import type { KeywordIndex } from './keyword-index.js';
import type { Filter } from './postings.js';
import { byScore, type Scored } from './top.js';

/** Each half nominates this many more than are wanted, and both halves score every nominee. */
const SPARE_NOMINEES = 30;

export interface Question {
  text: string;
  filter: Filter;
  limit: number;
}

export interface Meaning {
  index: VectorIndex;
  vector: Vector;
  minSimilarity: number;
}

/**
 * The best entries, with scores from 0 to 1. An exact name scores 1. Any other score is the mean of
 * the cosine and of BM25 as a share of the most that the query could get. Both are absolute, so a few
 * words in common with a long question weigh little, and a short query that matches whole weighs much.
 */
export async function rank(
  keywords: KeywordIndex,
  { text, filter, limit }: Question,
  meaning?: Meaning,
): Promise<Scored[]> {
  const nominees = limit + SPARE_NOMINEES;
  const nearest = (await meaning?.index.nearest(meaning.vector, filter, nominees)) ?? [];
  const cosines = new Map(nearest.map(({ key, score }) => [key, score]));

  const matches = keywords.match(text, filter);
  const byWords = new Map(matches.best(meaning ? nominees : limit).map(({ key, score }) => [key, score]));
  for (const { key, score } of nearest) {
    // Keywords are never behind, so they have the last word on what exists and what passes.
    const share = matches.scoreOf(key);
    if (share !== undefined && (share > 0 || score >= (meaning?.minSimilarity ?? 0))) byWords.set(key, share);
  }
  const named = matches.named.sort().slice(0, limit);
  for (const key of named) byWords.delete(key);

  const uncompared = [...byWords.keys()].filter((key) => !cosines.has(key));
  for (const { key, score } of (await meaning?.index.compare(meaning.vector, uncompared)) ?? [])
    cosines.set(key, Math.max(0, score));

  // An entry that has no vector yet is judged by its words alone.
  const fused = [...byWords].map(([key, share]) => ({
    key,
    score: (share + (cosines.get(key) ?? share)) / 2,
  }));
  return [...named.map((key) => ({ key, score: 1 })), ...fused.sort(byScore)].slice(0, limit);
}
