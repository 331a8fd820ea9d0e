import type { Vector } from '../vectors/vector.js';
import type { VectorIndex } from '../vectors/vector-index.js';
import type { KeywordIndex } from './keyword-index.js';
import type { Filter } from './postings.js';
import { type Scored, Top } from './top.js';

/** Each half nominates this many more than are wanted, and both halves score every nominee. */
const SPARE_NOMINEES = 15;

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
  const nominees = meaning ? limit + SPARE_NOMINEES : limit;
  const nearest = (await meaning?.index.nearest(meaning.vector, filter, nominees)) ?? [];
  const matches = keywords.match(text, filter);

  const top = new Top(limit);
  const scored = new Set<string>();
  const offer = (key: string, score: number) => {
    if (!scored.has(key)) top.offer(key, score);
    scored.add(key);
  };

  for (const key of matches.named) offer(key, 1);
  for (const { key, score: cosine } of nearest) {
    // Keywords are never behind, so they have the last word on what exists and what passes.
    const share = matches.scoreOf(key);
    if (share !== undefined && (share > 0 || cosine >= (meaning?.minSimilarity ?? 0)))
      offer(key, (share + cosine) / 2);
  }

  const rest = matches.best(nominees).filter(({ key }) => !scored.has(key));
  const compared = await meaning?.index.compare(
    meaning.vector,
    rest.map(({ key }) => key),
  );
  const cosines = new Map(compared?.map(({ key, score }) => [key, Math.max(0, score)]));
  // An entry that has no vector yet is judged by its words alone.
  for (const { key, score: share } of rest) offer(key, (share + (cosines.get(key) ?? share)) / 2);
  return top.items;
}
