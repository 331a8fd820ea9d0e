import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import type { Lifetime } from '#lib/runtime/lifetime';
import { log } from '#lib/runtime/log';
import type { Settings } from '#lib/runtime/settings';
import { startWorkers } from '#lib/runtime/workers';
import type { Embedder } from './embedder.js';
import type embedText from './local-worker.js';
import { downloadModel } from './model-files.js';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** An English model spells other scripts letter by letter, which makes all texts in one of them look alike. */
function latinOnly(text: string): string {
  return /\p{Script=Latin}/u.test(text) ? text.replace(/(?:(?!\p{Script=Latin})\p{L}\p{M}*)+/gu, ' ') : '';
}

/** `model` is a repository on Hugging Face, or the absolute path of a folder. */
export function localEmbedder(
  model: string,
  { MODEL_DIR, DATA_DIR, HF_ENDPOINT }: Settings,
  lifetime: Lifetime,
  stopping: AbortSignal,
): Embedder {
  const folder = resolve(MODEL_DIR ?? join(DATA_DIR, 'models'), model);
  const worker = new URL('./local-worker.js', import.meta.url);
  const run = startWorkers<typeof embedText>(worker, { min: 1, max: 1 }, lifetime);
  const load = (from: string) => run({ folder: from, text: 'hello' });
  const isEnglish = basename(model) === basename(DEFAULT_MODEL);
  const embedOne = async (text: string) =>
    (await run({ folder, text: isEnglish ? latinOnly(text) : text })).values;

  const needsDownload = () => !existsSync(folder) && !isAbsolute(model);
  if (needsDownload()) log.info({ model, folder }, 'downloading the search model; keywords serve meanwhile');

  return {
    model,
    minSimilarity: 0.2,
    // A batch is no faster on one thread, and a query would have to wait for all of it.
    batchSize: 1,
    concurrency: 1,
    async open() {
      if (needsDownload()) await downloadModel(`${HF_ENDPOINT}/${model}`, folder, load, stopping);
      return `local ${(await load(folder)).digest}`;
    },
    embed: (texts) => Promise.all(texts.map(embedOne)),
  };
}
