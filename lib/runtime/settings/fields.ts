// How the text of an environment variable is read.

import { z } from 'zod';
import { ID_PATTERN } from '#lib/protocol/event';

export const whole = (max = Number.MAX_SAFE_INTEGER) =>
  z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(z.number().max(max));
export const port = whole(65_535);
export const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));
export const key = z.string().regex(ID_PATTERN, 'expected 64 hex characters').toLowerCase();
export const choice = <const T extends string>(...options: T[]) =>
  z.string().toLowerCase().pipe(z.enum(options));
export const url = (protocol: RegExp, example: string) =>
  z.url({ protocol, error: `expected a URL such as ${example}` });
export const httpUrl = url(/^https?$/, 'https://hall.example').transform((text) => text.replace(/\/+$/, ''));
