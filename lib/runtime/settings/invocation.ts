import { z } from 'zod';
import { whole } from './fields.js';

const positive = (max?: number) => whole(max).pipe(z.number().min(1));

export const invocationSettings = {
  REPORTS_NEED_TOKEN: z.stringbool().default(false),
  REPORT_RATE_LIMIT: whole().default(600),
  INVOCATION_RETENTION_DAYS: positive(3650).default(31),
  PROXY_MAX_CALLS: positive().default(1024),
};
