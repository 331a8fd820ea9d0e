import type { Embedder } from './embedder.js';

const WORD = /[\p{L}\p{N}\p{M}]{2,}/gu;

/** Hashed counts of words. It needs no model, and knows nothing about meaning. */
export function mockEmbedder(width: number): Embedder {
  const model = 'hashed-bag-of-tokens';
  function countWords(text: string): Float32Array {
    const counts = new Float32Array(width);
    for (const word of text.toLowerCase().match(WORD) ?? []) {
      const place = fnv1a(word) % width;
      counts[place] = (counts[place] as number) + 1;
    }
    return counts;
  }
  return {
    model,
    // Texts that share no keyword are alike here only because two hashes collided.
    minSimilarity: Infinity,
    batchSize: 1000,
    concurrency: 1,
    open: async () => model,
    embed: async (texts) => texts.map(countWords),
  };
}

function fnv1a(word: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < word.length; index++)
    hash = Math.imul(hash ^ word.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 16)) >>> 0;
}
