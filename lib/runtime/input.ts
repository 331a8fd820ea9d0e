import type { z } from 'zod';
import { type Fault, invalid, messageOf } from './refusal.js';

type Place = 'body' | 'query' | 'path';

const MAX_FAULTS = 20;
const MAX_ECHO_CHARS = 200;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The value as its schema reads it, or a refusal that names each field at fault. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, place: Place): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw invalid(result.error.issues.slice(0, MAX_FAULTS).map((issue) => faultOf(issue, value, place)));
}

function faultOf(issue: z.core.$ZodIssue, value: unknown, place: Place): Fault {
  const path = issue.path.filter((key) => typeof key !== 'symbol');
  const input = path.reduce<unknown>(
    (parent, key) => (parent as Record<string, unknown> | undefined)?.[key],
    value,
  );
  const isMissing = input === undefined && issue.code !== 'custom';
  return {
    type: isMissing ? 'missing' : issue.code,
    loc: [place, ...path],
    msg: isMissing ? 'Field required' : issue.message,
    input: echo(input),
  };
}

// Only short, plain values are echoed, so a reply is never as large or as deep as a hostile request.
function echo(input: unknown): unknown {
  if (typeof input === 'string') return input.slice(0, MAX_ECHO_CHARS).toWellFormed();
  return typeof input === 'number' || typeof input === 'boolean' ? input : null;
}

function unreadable(msg: string): Error {
  return invalid([{ type: 'json_invalid', loc: ['body'], msg: msg.toWellFormed(), input: null }]);
}

export function readText(body: Uint8Array): string {
  try {
    return utf8.decode(body);
  } catch {
    throw unreadable('not valid UTF-8');
  }
}

export function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw unreadable(`not valid JSON: ${messageOf(error)}`);
  }
}

export function readBody<T>(schema: z.ZodType<T>, body: Uint8Array): T {
  return validate(schema, readJson(readText(body)), 'body');
}
