import { z } from 'zod';
import { choice, httpUrl, whole } from './fields.js';

export const chatSettings = {
  CHAT_PROVIDER: choice('none', 'anthropic', 'openai', 'ollama').optional(),
  CHAT_MODEL: z.string().optional(),
  // A turn must end well inside the deadline of a call between services.
  CHAT_TIMEOUT_MS: whole(20_000).default(15_000),
  ANTHROPIC_API_KEY: z.string().optional(),
  ANTHROPIC_BASE_URL: httpUrl.default('https://api.anthropic.com'),
  CONVERSATION_TTL_SECONDS: whole(365 * 86_400)
    .pipe(z.number().min(1))
    .default(86_400),
};
