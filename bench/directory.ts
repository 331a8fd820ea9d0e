import type { SearchResults } from '#lib/api/search';
import { httpRequest, type LoadResult, runLoad } from './load.js';
import { CONNECTIONS, OwnTarget, type Target, until } from './run.js';
import { randomFrom } from './workload.js';

const MADE_UP_WORDS = 3000;
const PAGE_ROWS = 100;

/** Makes up agents, and queries for them. */
export class Directory {
  readonly #random: () => number;
  readonly #vocabulary: string[];

  constructor(seed: string, vocabulary?: string[]) {
    this.#random = randomFrom(`${seed} registry`);
    const madeUp = () =>
      this.#below(26 ** 6)
        .toString(26)
        .replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
    this.#vocabulary = vocabulary ?? Array.from({ length: MADE_UP_WORDS }, madeUp);
  }

  agent() {
    return {
      name: this.#words(2),
      provider: this.#words(1),
      description: this.#words(8 + this.#below(30)),
      capabilities: [this.#words(1), this.#words(2)],
    };
  }

  /** Encoded for a URL. */
  query(): string {
    return encodeURIComponent(this.#words(2 + this.#below(4)));
  }

  /** Times the registrations, and returns once search has them all. */
  async register(target: Target, count: number): Promise<LoadResult> {
    const headers = [`Authorization: Bearer ${target.token}`];
    const requests = Array.from({ length: count }, () =>
      httpRequest(target.url, 'POST', '/v1/agents', JSON.stringify(this.agent()), headers),
    );
    const result = await runLoad(target.url, requests, CONNECTIONS);
    const isIndexed = async () => {
      const { mode, awaiting_embedding } = await target.fresh<SearchResults>('/v1/search?q=x');
      return mode === 'hybrid' && !awaiting_embedding;
    };
    if (target instanceof OwnTarget) await until(isIndexed, 500);
    return result;
  }

  /** Those of every fifth page. */
  async someIds(target: Target): Promise<string[]> {
    const ids: string[] = [];
    for (let page = 1; ; page += 5) {
      const path = `/v1/agents?limit=${PAGE_ROWS}&page=${page}`;
      const { agents } = await target.call<{ agents: { id: string; is_builtin: number }[] }>('GET', path);
      if (agents.length === 0) return ids;
      ids.push(...agents.filter(({ is_builtin }) => !is_builtin).map(({ id }) => id));
    }
  }

  #below(count: number): number {
    return Math.floor(this.#random() * count);
  }

  /** Some words are far more common than others, as in prose. */
  #words(count: number): string {
    const word = () => this.#vocabulary[Math.floor(this.#random() ** 3 * this.#vocabulary.length)];
    return Array.from({ length: count }, word).join(' ');
  }
}
