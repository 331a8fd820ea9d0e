import { z } from 'zod';
import { choice, httpUrl, whole } from './fields.js';

/** The widest vector that search takes from a model. */
export const MAX_EMBEDDING_DIMS = 8192;

export const modelSettings = {
  LLM_PROVIDER: choice('local', 'anthropic', 'voyage', 'openai', 'ollama', 'mock').default('local'),
  EMBEDDING_MODEL: z.string().optional(),
  EMBEDDING_DIMS: whole(MAX_EMBEDDING_DIMS).pipe(z.number().min(1)).optional(),
  EMBEDDING_MIN_SIMILARITY: z.coerce.number().min(0).max(1).optional(),

  MODEL_DIR: z.string().optional(),
  HF_ENDPOINT: httpUrl.default('https://huggingface.co'),
  VOYAGE_API_KEY: z.string().optional(),
  VOYAGE_BASE_URL: httpUrl.default('https://api.voyageai.com/v1'),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: httpUrl.default('https://api.openai.com/v1'),
  OLLAMA_URL: httpUrl.default('http://localhost:11434'),

  QDRANT_URL: httpUrl.optional(),
  QDRANT_API_KEY: z.string().optional(),
};
