import { z } from 'zod';
import { whole } from './fields.js';

const YEAR_MS = 365 * 86_400_000;

export const fleetSettings = {
  HEALTH_CHECK_INTERVAL: whole(YEAR_MS).default(300_000),
  HEALTH_CHECK_TIMEOUT: whole(600_000).pipe(z.number().min(1)).default(10_000),
  HEALTH_CHECK_CONCURRENCY: whole(10_000).pipe(z.number().min(1)).default(256),
  CARD_REFRESH_INTERVAL: whole(YEAR_MS).default(3_600_000),
  WEBHOOK_LOG_DAYS: whole(3650).pipe(z.number().min(2)).default(7),
  NODE_ENV: z.string().optional(),
};
