import { LRUCache } from 'lru-cache';
import { countFitting, MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Listing } from '#proto/registry/v1/registry';
import type { SearchRuntime } from './context.js';

const MAX_CACHE_BYTES = 24 * 1024 * 1024;

type Shown = Listing['records'][number];

/** The registry's whole records. What it shows to anonymous callers is kept until its feed moves. */
export class AgentRecords {
  readonly #cache = new LRUCache<string, Shown & { bytes: number }>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
  });
  readonly #registry: SearchRuntime['services']['registry'];
  #head = 0;

  constructor({ services }: SearchRuntime) {
    this.#registry = services.registry;
  }

  /** Every change of a record moves the head, and every catch-up reports it here. */
  noteHead(seq: number): void {
    if (seq <= this.#head) return;
    this.#head = seq;
    this.#cache.clear();
  }

  /** In order, as many as fit in a message. The caller must have caught up. */
  async read(ids: string[], call: Call): Promise<Shown[]> {
    const isCacheable = !call.principal && !call.stale;
    const cached = isCacheable ? ids.flatMap((id) => this.#cache.get(id) ?? []) : [];
    if (cached.length === ids.length)
      return cached.slice(
        0,
        countFitting(cached, ({ bytes }) => bytes, MAX_MESSAGE_BYTES),
      );

    const head = this.#head;
    const { records } = await this.#registry.getAgents({ ids }, call);
    if (isCacheable && head === this.#head)
      for (const { id, json } of records) this.#cache.set(id, { id, json, bytes: Buffer.byteLength(json) });
    return records;
  }
}
