import type { z } from 'zod';
import { readJson, readText, validate } from '#lib/runtime/input';
import { invalid, Refusal } from '#lib/runtime/refusal';

/** A body, or a card that is fetched. */
export const MAX_RECORD_BYTES = 256 * 1024;
const MAX_DEPTH = 32;

type Path = (string | number)[];

export const invalidField = (path: Path, msg: string): Refusal =>
  invalid([{ type: 'value_error', loc: ['body', ...path], msg, input: null }]);

/** JSON that is safe to store and to pass on: bounded, and with no text that Postgres would refuse. */
export function readStorable(body: Uint8Array): unknown {
  if (body.length > MAX_RECORD_BYTES)
    throw new Refusal(413, `request body exceeds ${MAX_RECORD_BYTES} bytes`);
  const value = readJson(readText(body));
  inspect(value, []);
  return value;
}

export const readFields = <T>(schema: z.ZodType<T>, body: Uint8Array): T =>
  validate(schema, readStorable(body), 'body');

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The start of a text, not ending in half a character. */
export const cut = (text: string, maxChars: number): string =>
  text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '');

function inspect(value: unknown, path: Path): void {
  if (typeof value === 'string' && (value.includes('\0') || !value.isWellFormed())) {
    throw invalidField(path, 'may not hold a NUL character or half of a surrogate pair');
  }
  if (typeof value !== 'object' || value === null) return;
  if (path.length === MAX_DEPTH) throw invalidField(path.slice(0, 1), `nested more than ${MAX_DEPTH} deep`);
  for (const [key, member] of Object.entries(value)) {
    inspect(key, path);
    path.push(key);
    inspect(member, path);
    path.pop();
  }
}
