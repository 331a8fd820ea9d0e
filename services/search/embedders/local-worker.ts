// Runs a sentence model on a worker thread. The WebAssembly build of ONNX Runtime comes whole in its
// npm package; the native one's install script downloads CUDA libraries.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { MODEL_FILES } from './model-files.js';

/** What all-MiniLM-L6-v2 and its kin were published to read. */
const MAX_TOKENS = 256;

env.wasm.numThreads = 1;

async function load(folder: string) {
  const read = (name: string) => readFileSync(join(folder, name));
  const weights = read(MODEL_FILES.weights);
  const config = JSON.parse(read(MODEL_FILES.tokenizerConfig).toString());
  const tokenizer = new Tokenizer(JSON.parse(read(MODEL_FILES.tokenizer).toString()), config);
  return {
    tokenizer,
    digest: createHash('sha256').update(weights).digest('hex'),
    session: await InferenceSession.create(weights),
  };
}

let model: Awaited<ReturnType<typeof load>> | undefined;

/** Loads the model on the first call. Gives the mean of the text's token vectors, and the digest of the weights. */
export default async function embed({ folder, text }: { folder: string; text: string }) {
  model ??= await load(folder);
  const { tokenizer, session, digest } = model;
  const all: number[] = tokenizer.encode(text).ids;
  const ids = [...all.slice(0, -1).slice(0, MAX_TOKENS - 1), ...all.slice(-1)];

  const row = (values: number[]) => new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
  const { last_hidden_state: states } = await session.run({
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    ...(session.inputNames.includes('token_type_ids') && { token_type_ids: row(ids.map(() => 0)) }),
  });
  if (!states) throw new Error('The model has no last_hidden_state output');

  const values = new Float32Array(states.size / ids.length);
  // The first and last tokens only mark the ends, so a text with no others means nothing.
  if (ids.length > 2) {
    (states.data as Float32Array).forEach((value, index) => {
      const dimension = index % values.length;
      values[dimension] = (values[dimension] as number) + value / ids.length;
    });
  }
  return { values, digest };
}
