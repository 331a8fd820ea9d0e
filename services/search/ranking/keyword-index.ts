import { type Entry, label, labelsOf, nameLabel } from '../entries/entry.js';
import { countIn, type Filter, Postings, slotIn } from './postings.js';
import { documentTerms, queryTerms } from './terms.js';
import { type Scored, Top } from './top.js';

// BM25's usual constants: how soon repeats stop counting, and how much length counts against a text.
const K1 = 1.2;
const B = 0.75;

/** One query's view of the index. It is good until the index next changes. */
export interface KeywordMatches {
  best(limit: number): Scored[];
  /** From 0 to 1, or undefined for an entry that is gone or fails the filter. */
  scoreOf(key: string): number | undefined;
  /** The entries that pass the filter and have the whole query as their name. */
  named: string[];
}

/** BM25 over every entry, in memory. Labels share the index with words: no word has a colon. */
export class KeywordIndex {
  readonly #postings = new Postings();
  readonly #lengths: number[] = [];
  #totalLength = 0;

  put(key: string, entry: Entry): void {
    this.remove(key);
    const name = documentTerms(entry.name);
    const rest = [entry.description, ...entry.capabilities, ...entry.tags, entry.details, ...entry.sources];
    // A word of the name counts twice.
    const terms = [...name, ...name, ...documentTerms(rest.join('\n'))];
    this.#lengths[this.#postings.put(key, [...terms, ...labelsOf(entry), ...namesOf(entry)])] = terms.length;
    this.#totalLength += terms.length;
  }

  remove(key: string): void {
    const slot = this.#postings.slotOf(key);
    if (slot !== undefined) this.#totalLength -= this.#lengths[slot] as number;
    this.#postings.remove(key);
  }

  keysWith(label: string): string[] {
    return this.#postings.keysWith(label);
  }

  match(query: string, filter: Filter): KeywordMatches {
    const postings = this.#postings;
    const passing = postings.select(filter);
    const { scores, matched, ceiling } = this.#score(queryTerms(query), passing);
    const scoreOf = (key: string) => {
      const slot = postings.slotOf(key);
      return slot !== undefined && passing[slot] ? (scores[slot] as number) / (ceiling || 1) : undefined;
    };
    // Anyone can take another's key as a name, so the key's own entry leaves no room for those.
    const owners = postings.keysWith(label('key', query));
    const named = owners.length > 0 ? owners : postings.keysWith(nameLabel(query));
    return {
      scoreOf,
      named: named.filter((key) => scoreOf(key) !== undefined),
      best(limit) {
        const top = new Top(limit);
        for (const slot of matched) {
          const score = (scores[slot] as number) / ceiling;
          if (score >= top.floor) top.offer(postings.keyAt(slot), score);
        }
        return top.items;
      },
    };
  }

  /** `ceiling` is what a text would score that did nothing but repeat every term. */
  #score(terms: string[], passing: Uint8Array) {
    const { live, size } = this.#postings;
    const lengths = this.#lengths;
    const perTerm = (K1 * B * size) / this.#totalLength;
    const scores = new Float32Array(live.length);
    const matched: number[] = [];
    let ceiling = 0;

    for (const term of terms) {
      const list = this.#postings.listOf(term);
      let holders = 0;
      for (const posting of list) holders += live[slotIn(posting)] as number;
      const weight = (K1 + 1) * Math.log(1 + (size - holders + 0.5) / (Math.max(holders, 1) + 0.5));
      ceiling += weight;
      for (const posting of list) {
        const slot = slotIn(posting);
        if (!passing[slot]) continue;
        const count = countIn(posting);
        const before = scores[slot] as number;
        if (before === 0) matched.push(slot);
        scores[slot] =
          before + (weight * count) / (count + K1 * (1 - B) + perTerm * (lengths[slot] as number));
      }
    }
    return { scores, matched, ceiling };
  }
}

const namesOf = ({ name, aliases }: Entry): string[] => [name, ...aliases].map(nameLabel);
