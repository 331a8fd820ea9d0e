import type { z } from 'zod';
import type { Document } from '#proto/common/v1/common';
import { countFitting, MAX_MESSAGE_BYTES } from './bounds.js';
import { invalid } from './refusal.js';

/** A reply of the type that lib/api declares for its route. */
export function document<T>(value: T, nextCursor?: string): Document {
  return { json: JSON.stringify(value), nextCursor };
}

/** A JSON object from members that are already JSON text, so stored events are served without being parsed. */
export function jsonObject(members: Record<string, string>): string {
  return `{${Object.entries(members).map(([name, json]) => `"${name}":${json}`)}}`;
}

export const jsonArray = (items: string[]): string => `[${items.join(',')}]`;

/** The same in UTF-8. Joining first would widen all of the text to two bytes a character if any of it needs that. */
export function jsonArrayBytes(items: string[]): Buffer {
  const bytes = Buffer.allocUnsafe(items.reduce((size, item) => size + Buffer.byteLength(item) + 1, 2));
  let end = bytes.write('[');
  for (const item of items) {
    if (end > 1) end += bytes.write(',', end);
    end += bytes.write(item, end);
  }
  return bytes.subarray(0, end + bytes.write(']', end));
}

export type Position = (string | number)[];

export interface Page<Row> {
  rows: Row[];
  nextCursor: string | undefined;
}

/**
 * One page of a list that was queried for `limit + 1` rows. `positionOf` gives a row's sort key,
 * and `bytesOf`, for rows that can be large, its share of the reply.
 */
export function pageOf<Row>(
  fetched: Row[],
  limit: number,
  positionOf: (row: Row) => Position,
  bytesOf: (row: Row) => number = () => 0,
): Page<Row> {
  const rows = fetched.slice(0, Math.min(limit, countFitting(fetched, bytesOf, MAX_MESSAGE_BYTES)));
  const last = rows.at(-1);
  return { rows, nextCursor: last && fetched.length > rows.length ? cursorOf(positionOf(last)) : undefined };
}

export const cursorOf = (position: Position): string =>
  Buffer.from(JSON.stringify(position)).toString('base64url');

export function readCursor<T>(cursor: string | undefined, schema: z.ZodType<T>): T | undefined {
  if (cursor === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    const msg = 'not a cursor of this list: follow the Link header as it is';
    throw invalid([{ type: 'invalid_format', loc: ['query', 'cursor'], msg, input: null }]);
  }
}
