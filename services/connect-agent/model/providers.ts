// How each provider is asked for JSON that follows a schema.

import { z } from 'zod';
import type { Settings } from '#lib/runtime/settings';

const MAX_OUTPUT_TOKENS = 4096;

export interface Prompt {
  system: string;
  user: string;
  schema: object;
}

export interface Provider {
  url: string;
  headers: Record<string, string>;
  bodyOf(prompt: Prompt): object;
  /** Reads the JSON text out of a reply, and refuses one that was cut short or declined. */
  reply: z.ZodType<string>;
}

const messagesOf = ({ system, user }: Prompt) => [
  { role: 'system', content: system },
  { role: 'user', content: user },
];

const anthropic = (base: string, key: string, model = 'claude-haiku-4-5-20251001'): Provider => ({
  url: `${base}/v1/messages`,
  headers: { authorization: `Bearer ${key}`, 'anthropic-version': '2026-10-21' },
  // Newer models refuse a forced tool call, so the schema goes in `output_config`.
  bodyOf: ({ system, user, schema }) => ({
    model,
    max_tokens: MAX_OUTPUT_TOKENS,
    system,
    messages: [{ role: 'user', content: user }],
    output_config: { format: { type: 'json_schema', schema } },
  }),
  reply: z
    .object({
      stop_reason: z.literal('end_turn'),
      content: z.array(z.object({ text: z.string().optional() })),
    })
    .transform(({ content }) => content.map(({ text = '' }) => text).join('')),
});

const Said = z.object({ content: z.string() });

const openai = (base: string, key: string, model = 'gpt-4o-mini'): Provider => ({
  url: `${base}/chat/completions`,
  headers: { authorization: `Bearer ${key}` },
  bodyOf: (prompt) => ({
    model,
    max_completion_tokens: MAX_OUTPUT_TOKENS,
    messages: messagesOf(prompt),
    response_format: {
      type: 'json_schema',
      json_schema: { name: 'answers', strict: true, schema: prompt.schema },
    },
  }),
  reply: z
    .object({ choices: z.tuple([z.object({ finish_reason: z.literal('stop'), message: Said })]) })
    .transform(({ choices }) => choices[0].message.content),
});

const ollama = (base: string, model = 'llama3.1'): Provider => ({
  url: `${base}/api/chat`,
  headers: {},
  bodyOf: (prompt) => ({
    model,
    messages: messagesOf(prompt),
    format: prompt.schema,
    stream: false,
    options: { temperature: 0, num_predict: MAX_OUTPUT_TOKENS },
  }),
  reply: z
    .object({ done: z.literal(true), done_reason: z.literal('stop').optional(), message: Said })
    .transform(({ message }) => message.content),
});

/** The chat model that the settings name, if they name one and give its key. */
export function providerOf(settings: Settings): Provider | undefined {
  const { CHAT_MODEL: model, ANTHROPIC_API_KEY, OPENAI_API_KEY } = settings;
  const name = settings.CHAT_PROVIDER ?? settings.LLM_PROVIDER;
  if (name === 'anthropic' && ANTHROPIC_API_KEY)
    return anthropic(settings.ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, model);
  if (name === 'openai' && OPENAI_API_KEY) return openai(settings.OPENAI_BASE_URL, OPENAI_API_KEY, model);
  return name === 'ollama' ? ollama(settings.OLLAMA_URL, model) : undefined;
}
