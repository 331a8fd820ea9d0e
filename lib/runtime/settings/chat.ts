import { z } from 'zod';

export const chatSettings = {
  ANTHROPIC_API_KEY: z.string().optional(),
  CHAT_MODEL: z.string().optional(),
};
