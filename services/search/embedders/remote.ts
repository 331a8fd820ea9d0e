// Embedders behind an HTTP API. Their addresses are the operator's settings, so they need no outbound guard.

import { z } from 'zod';
import type { Settings } from '#lib/runtime/settings';
import { MAX_EMBEDDING_DIMS } from '#lib/runtime/settings/model';
import { type Embedder, type Purpose, RefusedText } from './embedder.js';

const TIMEOUT_MS = 60_000;
const MAX_ERROR_CHARS = 300;
// With texts of 2,000 characters in any script, this stays under Voyage's smallest limit of 120,000 tokens.
const BATCH_SIZE = 32;

const Values = z.array(z.number()).min(1).max(MAX_EMBEDDING_DIMS);

const IndexedReply = z
  .object({ data: z.array(z.object({ index: z.int(), embedding: Values })) })
  .transform(({ data }) => data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding));

const OllamaReply = z.object({ embeddings: z.array(Values) }).transform(({ embeddings }) => embeddings);

interface Provider {
  name: string;
  url: string;
  model: string;
  minSimilarity: number;
  key?: string | undefined;
  /** The setting that has to be given before anything is sent. */
  lacking?: string | false;
  request(texts: string[], purpose: Purpose): object;
  reply: z.ZodType<number[][]>;
}

function remoteEmbedder(provider: Provider, stopping: AbortSignal): Embedder {
  const { name, url, model, minSimilarity, key, lacking, request, reply } = provider;

  async function embed(texts: string[], purpose: Purpose): Promise<number[][]> {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, ...request(texts, purpose) }),
      redirect: 'error',
      signal: AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    if (!response.ok) {
      const said = await response.text();
      const detail = (key ? said.replaceAll(key, '…') : said).slice(0, MAX_ERROR_CHARS);
      const Failure = [400, 413, 422].includes(response.status) ? RefusedText : Error;
      throw new Failure(`${name} answered ${response.status}: ${detail}`);
    }
    return reply.parse(await response.json());
  }

  return {
    model,
    minSimilarity,
    batchSize: BATCH_SIZE,
    concurrency: 8,
    embed,
    async open() {
      if (lacking) throw new Error(`${lacking} is not set`);
      return `${name} ${model}`;
    },
  };
}

export const voyageEmbedder = (settings: Settings, stopping: AbortSignal): Embedder =>
  remoteEmbedder(
    {
      name: 'Voyage',
      url: `${settings.VOYAGE_BASE_URL}/embeddings`,
      model: settings.EMBEDDING_MODEL ?? 'voyage-4',
      minSimilarity: 0.25,
      key: settings.VOYAGE_API_KEY,
      lacking: !settings.VOYAGE_API_KEY && 'VOYAGE_API_KEY',
      request: (input, purpose) => ({
        input,
        input_type: purpose,
        output_dimension: settings.EMBEDDING_DIMS,
      }),
      reply: IndexedReply,
    },
    stopping,
  );

export function openAiEmbedder(settings: Settings, stopping: AbortSignal): Embedder {
  // Other servers that speak this API often need no key.
  const needsKey = new URL(settings.OPENAI_BASE_URL).host === 'api.openai.com';
  return remoteEmbedder(
    {
      name: 'OpenAI',
      url: `${settings.OPENAI_BASE_URL}/embeddings`,
      model: settings.EMBEDDING_MODEL ?? 'text-embedding-3-small',
      minSimilarity: 0.2,
      key: settings.OPENAI_API_KEY,
      lacking: needsKey && !settings.OPENAI_API_KEY && 'OPENAI_API_KEY',
      request: (input) => ({ input, dimensions: settings.EMBEDDING_DIMS }),
      reply: IndexedReply,
    },
    stopping,
  );
}

export function ollamaEmbedder(settings: Settings, stopping: AbortSignal): Embedder {
  const model = settings.EMBEDDING_MODEL ?? 'nomic-embed-text';
  // Nomic's models were trained with a prefix that names the task, and Ollama does not add it.
  const isNomic = model.includes('nomic-embed-text');
  return remoteEmbedder(
    {
      name: 'Ollama',
      url: `${settings.OLLAMA_URL}/api/embed`,
      model,
      minSimilarity: isNomic ? 0.5 : 0.25,
      request: (texts, purpose) => ({
        input: texts.map((text) => (isNomic ? `search_${purpose}: ${text}` : text)),
        dimensions: settings.EMBEDDING_DIMS,
      }),
      reply: OllamaReply,
    },
    stopping,
  );
}
