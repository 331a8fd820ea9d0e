import { Follower } from '#lib/runtime/feed/follower';
import { log } from '#lib/runtime/log';
import type { Call } from '#lib/runtime/rpc/contract';
import type { FeedPage } from '#proto/common/v1/common';
import type { SearchRuntime } from '../context.js';
import { chooseEmbedder } from '../embedders/choose.js';
import type { Embedder } from '../embedders/embedder.js';
import { Model, type Space } from '../embedders/model.js';
import type { Catalog } from '../entries/catalog.js';
import { changesIn, readChanges } from '../entries/store.js';
import { dropOtherSpaces, pointsFor } from './embedding-store.js';
import { liveEmbedder } from './live-texts.js';
import { MemoryIndex } from './memory-index.js';
import type { Vector } from './vector.js';
import type { VectorIndex } from './vector-index.js';

const PAGE_ENTRIES = 256;
const OPEN_RETRY_MS = 250;
/** A reader waits for a backlog up to this long. A longer one would only hold it up. */
const MAX_AWAITED_ENTRIES = 1000;

/** A model that has answered, and the index of its vectors. */
export interface OpenSpace {
  space: Space;
  index: VectorIndex;
  /** The index's position when last seen. */
  through: number;
  embedQuery(text: string): Promise<Vector | undefined>;
  embedDocument(text: string): Promise<Vector | undefined>;
}

/** Keeps a vector index up with the entries, whenever the model allows. Nothing else waits for it. */
export class Meanings {
  readonly #runtime: SearchRuntime;
  readonly #catalog: Catalog;
  readonly #hall: string;
  readonly #model: Model;
  readonly #follower: Follower;
  readonly #stopping = new AbortController();
  #open: OpenSpace | undefined;

  constructor(runtime: SearchRuntime, catalog: Catalog, hall: string) {
    const { settings, lifetime, db } = runtime;
    this.#runtime = runtime;
    this.#catalog = catalog;
    this.#hall = hall;
    this.#model = new Model(chooseEmbedder(settings, lifetime, this.#stopping.signal));
    this.#follower = new Follower(
      {
        feed: 'search',
        read: ({ after }) => readChanges(db, after, PAGE_ENTRIES),
        sink: { position: () => this.#position(), commit: (from, page) => this.#commit(from, page) },
      },
      runtime,
    );
    lifetime.every(OPEN_RETRY_MS, 'opening the vector index', () => this.#keepOpen());
    lifetime.onStop(() => this.#stopping.abort());
  }

  get embedder(): Embedder {
    return this.#model.embedder;
  }

  /** Undefined until the model has first answered. */
  get open(): OpenSpace | undefined {
    return this.#open?.space === this.#model.space ? this.#open : undefined;
  }

  /** Waits for the index to reach the catalog, if that can be soon. Gives how many entries it is still behind by. */
  async catchUp(call: Call): Promise<number> {
    const { version } = this.#catalog;
    const backlog = () => {
      const through = this.open?.through ?? 0;
      return through >= version ? 0 : this.#catalog.countChangedAfter(through);
    };
    const before = backlog();
    if (before === 0 || before > MAX_AWAITED_ENTRIES || this.#model.isResting) return before;
    await this.#follower.catchUp(call);
    return backlog();
  }

  async #keepOpen(): Promise<void> {
    const model = this.#model;
    if (this.open || model.isResting) return;
    // The model logs its own failures.
    const space = await model.open().catch(() => undefined);
    if (!space) return;
    this.#open = {
      space,
      index: await this.#indexFor(space),
      through: 0,
      embedQuery: liveEmbedder(model, space, 'query'),
      embedDocument: liveEmbedder(model, space, 'document'),
    };
    log.info({ model: model.embedder.model, width: space.width }, 'the search model is ready');
    this.#follower.wake();
    await dropOtherSpaces(this.#runtime.db, space);
  }

  async #indexFor({ name, width }: Space): Promise<VectorIndex> {
    const { QDRANT_URL: url, QDRANT_API_KEY: apiKey } = this.#runtime.settings;
    if (!url) return new MemoryIndex(width);
    const { QdrantIndex } = await import('./qdrant-index.js');
    return new QdrantIndex({ url, apiKey, hall: this.#hall }, name, width);
  }

  async #position(): Promise<number | undefined> {
    const { open } = this;
    if (!open || this.#model.isResting) return undefined;
    open.through = await open.index.position();
    return open.through;
  }

  async #commit(from: number, page: FeedPage): Promise<boolean> {
    const { open } = this;
    if (!open || page.through === from) return true;
    const { space, index } = open;
    const embedding = { db: this.#runtime.db, model: this.#model, space, stopping: this.#stopping.signal };
    const points = await pointsFor(embedding, changesIn(page));
    if ((await index.position()) !== from) return false;
    await index.apply(points, page.through);
    open.through = page.through;
    return true;
  }
}
