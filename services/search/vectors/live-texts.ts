import { LRUCache } from 'lru-cache';
import { merged } from '#lib/runtime/merge';
import type { Purpose } from '../embedders/embedder.js';
import type { Model, Space } from '../embedders/model.js';
import type { Vector } from './vector.js';

const PATIENCE_MS = 2000;
const MAX_CACHE_BYTES = 4 * 1024 * 1024;

interface Wanted {
  text: string;
  deadline: number;
}

/** Embeds texts for callers who are waiting. What is not done in time comes back undefined. */
export function liveEmbedder(
  model: Model,
  space: Space,
  purpose: Purpose,
): (text: string) => Promise<Vector | undefined> {
  const { batchSize, concurrency } = model.embedder;
  const cache = new LRUCache<string, Vector>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: (vector, text) => vector.length + text.length * 2 + 200,
  });

  function embedInTime(texts: string[]): Promise<Vector[]> {
    return new Promise((resolve) => {
      // One caller waits for a model that hangs. Those behind it find the model resting, and go on at once.
      const timer = setTimeout(() => {
        model.rest(new Error(`No answer within ${PATIENCE_MS} ms`));
        resolve([]);
      }, PATIENCE_MS);
      model
        .embed(texts, purpose, space)
        .then(resolve, () => resolve([]))
        .finally(() => clearTimeout(timer));
    });
  }

  async function embedBatch(batch: Wanted[]): Promise<(Vector | undefined)[]> {
    const now = Date.now();
    const texts = [...new Set(batch.filter(({ deadline }) => deadline > now).map(({ text }) => text))];
    const fresh = texts.filter((text) => !cache.has(text));
    if (fresh.length > 0) {
      const vectors = await embedInTime(fresh);
      for (const [index, vector] of vectors.entries()) cache.set(fresh[index] as string, vector);
    }
    return batch.map(({ text }) => cache.get(text));
  }

  const embed = merged(embedBatch, { concurrency, maxWeight: batchSize });
  return async (text) => cache.get(text) ?? embed({ text, deadline: Date.now() + PATIENCE_MS });
}
