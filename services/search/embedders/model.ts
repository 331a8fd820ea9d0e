import { log } from '#lib/runtime/log';
import { messageOf } from '#lib/runtime/refusal';
import { toVector, type Vector } from '../vectors/vector.js';
import { type Embedder, type Purpose, RefusedText } from './embedder.js';

const FIRST_REST_MS = 500;
const MAX_REST_MS = 30_000;
const PROBE = 'hello';

/** Vectors can be compared only with others of the same space. */
export interface Space {
  name: string;
  width: number;
}

/** An embedder that may be down. After a failure it is left alone for a while, for longer each time. */
export class Model {
  /** Undefined until the embedder has answered, and again once it answers with another width. */
  space: Space | undefined;
  #restMs = 0;
  #restsUntil = 0;

  constructor(readonly embedder: Embedder) {}

  get isResting(): boolean {
    return Date.now() < this.#restsUntil;
  }

  /** Learns the space from a real answer: a setting can be wrong about the width. */
  async open(): Promise<Space> {
    this.space = await this.#attempt(async () => {
      const model = await this.embedder.open();
      const [values] = await this.embedder.embed([PROBE], 'document');
      if (!values) throw new Error('The model gave no vector');
      return { name: `${model} ${values.length}`, width: values.length };
    });
    return this.space;
  }

  /** A text that a working model refuses gets a vector of zeros, so that it holds up no other. */
  async embed(texts: string[], purpose: Purpose, space: Space): Promise<Vector[]> {
    const embedEach = async (some: string[]): Promise<ArrayLike<number>[]> => {
      try {
        return await this.embedder.embed(some, purpose);
      } catch (error) {
        if (!(error instanceof RefusedText)) throw error;
        await this.embedder.embed([PROBE], purpose);
        if (some.length === 1) return [new Int8Array(space.width)];
        const half = some.length >> 1;
        return [...(await embedEach(some.slice(0, half))), ...(await embedEach(some.slice(half)))];
      }
    };

    return this.#attempt(async () => {
      const answers = await embedEach(texts.map((text) => text.trim() || '.'));
      if (answers.length !== texts.length)
        throw new Error(`The model gave ${answers.length} vectors for ${texts.length} texts`);
      if (answers.some(({ length }) => length !== space.width)) {
        if (this.space === space) this.space = undefined;
        throw new Error(`The model's vectors are no longer ${space.width} wide`);
      }
      return answers.map(toVector);
    });
  }

  rest(error: unknown): void {
    if (this.isResting) return;
    const { model } = this.embedder;
    const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
    if (this.#restMs === 0)
      log.warn({ model, reason: messageOf(error) + cause }, 'cannot embed; keywords serve meanwhile');
    this.#restMs = Math.min(this.#restMs * 2 || FIRST_REST_MS, MAX_REST_MS);
    this.#restsUntil = Date.now() + this.#restMs;
  }

  async #attempt<T>(work: () => Promise<T>): Promise<T> {
    if (this.isResting) throw new Error('The model failed a moment ago');
    try {
      const result = await work();
      this.#restMs = 0;
      return result;
    } catch (error) {
      this.rest(error);
      throw error;
    }
  }
}
