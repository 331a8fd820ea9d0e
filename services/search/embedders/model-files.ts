import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { syncTree } from '#lib/runtime/files';

/** Laid out as in the ONNX exports on Hugging Face. */
export const MODEL_FILES = {
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  weights: 'onnx/model_quantized.onnx',
};

/** The folder appears only once its files are whole and `check` has accepted them. */
export async function downloadModel(
  repository: string,
  folder: string,
  check: (folder: string) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.partial-`);
  try {
    for (const name of Object.values(MODEL_FILES))
      await download(`${repository}/resolve/main/${name}`, join(draft, name), signal);
    await check(draft);
    syncTree(draft);
    await rename(draft, folder).catch((error: unknown) => {
      // Another replica may have finished first.
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function download(url: string, path: string, signal: AbortSignal): Promise<void> {
  const { ok, status, body } = await fetch(url, { signal });
  if (!ok || !body) throw new Error(`${url} answered ${status}`);
  await mkdir(dirname(path), { recursive: true });
  await pipeline(body, createWriteStream(path));
}
