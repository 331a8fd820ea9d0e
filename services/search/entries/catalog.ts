import type { Sink } from '#lib/runtime/feed/follower';
import type { FeedPage } from '#proto/common/v1/common';
import { KeywordIndex } from '../ranking/keyword-index.js';
import type { Entry } from './entry.js';
import { changesIn } from './store.js';

/** So that a hundred results always fit in one message. */
const MAX_SHOWN_CAPABILITIES = 50;

/** What a result shows of an entry. */
export type Listed = Pick<
  Entry,
  'type' | 'id' | 'name' | 'description' | 'capabilities' | 'health' | 'agentKey'
>;

/** This replica's copy of the entries, with their keywords. */
export class Catalog implements Sink {
  readonly keywords = new KeywordIndex();
  readonly #entries = new Map<string, Listed & { version: number }>();
  #version = 0;

  get size(): number {
    return this.#entries.size;
  }

  get version(): number {
    return this.#version;
  }

  get(key: string): Listed | undefined {
    return this.#entries.get(key);
  }

  withLabel(label: string): Listed[] {
    return this.keywords.keysWith(label).flatMap((key) => this.get(key) ?? []);
  }

  countChangedAfter(version: number): number {
    let count = 0;
    for (const entry of this.#entries.values()) if (entry.version > version) count++;
    return count;
  }

  async position(): Promise<number> {
    return this.#version;
  }

  async commit(from: number, page: FeedPage): Promise<boolean> {
    if (from !== this.#version) return false;
    for (const { key, version, entry } of changesIn(page)) {
      if (entry) {
        const { type, id, name, description, health, agentKey } = entry;
        const capabilities = entry.capabilities.slice(0, MAX_SHOWN_CAPABILITIES);
        this.#entries.set(key, { type, id, name, description, capabilities, health, agentKey, version });
        this.keywords.put(key, entry);
      } else {
        this.#entries.delete(key);
        this.keywords.remove(key);
      }
    }
    this.#version = page.through;
    return true;
  }
}
