// Schemas that the registry's routes share.

import { z } from 'zod';
import { numeric } from './fields.js';

export const MAX_NAME_CHARS = 200;
export const MAX_DESCRIPTION_CHARS = 10_000;
export const MAX_LABELS = 100;
const MAX_URL_CHARS = 2000;
const MAX_PAGE = 1_000_000;

export const Name = z.string().trim().min(1).max(MAX_NAME_CHARS);

export const Description = z.string().trim().min(1).max(MAX_DESCRIPTION_CHARS);

/** Tags, capabilities or protocols. Blank and repeated ones are dropped. */
export const Labels = z
  .array(z.string().trim().max(MAX_NAME_CHARS))
  .max(MAX_LABELS)
  .overwrite((labels) => [...new Set(labels)].filter(Boolean));

export const WebUrl = z
  .string()
  .trim()
  .max(MAX_URL_CHARS)
  .refine((url) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(url) && URL.canParse(url), {
    error: 'expected an http(s) URL',
    abort: true,
  })
  .refine(
    (url) => !new URL(url).username && !new URL(url).password,
    'a URL may not hold a user name or password',
  )
  .meta({ format: 'uri' });

/** A time as the registry stores it, or in ISO 8601. Read as Unix milliseconds. */
export const GivenTime = z
  .string()
  .overwrite((time) => time.replace(/^(\S+) (\d\d:\d\d:\d\d)$/, '$1T$2Z'))
  .pipe(z.iso.datetime({ offset: true, error: 'expected a time such as 2026-01-31 12:00:00' }))
  .transform(Date.parse)
  .pipe(z.number().min(0).max(Date.UTC(2200, 0)));

/** Text from a path or a query string. */
export const Term = z.string().refine((text) => !text.includes('\0'), 'may not hold a NUL character');

export const Flag = z.stringbool().optional();

/** A whole number in a query string, brought into range. */
export const clamped = (fallback: number, max: number) =>
  numeric(z.int().overwrite((value) => Math.min(Math.max(value, 1), max)))
    .default(fallback)
    .describe(`Brought into the range 1 to ${max}`);

export const paging = { page: clamped(1, MAX_PAGE), limit: clamped(20, 100) };

export const pagingReply = { total: z.int(), page: z.int(), limit: z.int() };

export const IdParams = z.object({ id: z.string() });

/** The id of a record that comes from another registry. It must not be mistaken for a network key or a route. */
export const RestoredIdParams = z.object({
  id: z
    .string()
    .regex(/^[\w-][\w.-]{0,127}$/, 'expected up to 128 letters, digits, dots, dashes or underscores')
    .refine((id) => !/^([\da-f]{64}|search|import)$/i.test(id), 'this id is reserved'),
});

export const Ok = z.object({ ok: z.literal(true) }).meta({ id: 'RegistryOk' });
