import { z } from 'zod';
import { choice, httpUrl } from './fields.js';

export const modelSettings = {
  LLM_PROVIDER: choice('local', 'anthropic', 'voyage', 'openai', 'ollama', 'mock').default('local'),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: httpUrl.default('https://api.openai.com/v1'),
  OLLAMA_URL: httpUrl.default('http://localhost:11434'),
};
