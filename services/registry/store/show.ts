// What showing a record involves, whether it is an agent or an MCP server.

import { countFitting, MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { owns } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Listing } from '#proto/registry/v1/registry';
import type { Entry } from './collection.js';

const MASK = '?redacted';

/** How much of a URL a reader gets. */
export type UrlView = (url: string | null) => string | null;

/** A query can hold a key. */
export const masked: UrlView = (url) => url?.replace(/\?.+/, MASK) ?? null;

export const unmasked: UrlView = (url) => url;

export const withoutQuery = (url: string): string => url.replace(/\?.*/, '');

/** Remembers a result for as long as its record is cached. */
export function perRecord<Stored extends Entry, T>(make: (record: Stored) => T): (record: Stored) => T {
  const made = new WeakMap<Stored, T>();
  return (record) => {
    if (!made.has(record)) made.set(record, make(record));
    return made.get(record) as T;
  };
}

export type Presenter<Stored> = (record: Stored, call: Call) => string;

/** A record as JSON, with its URLs masked for all but its owner. */
export function presenter<Stored extends Entry>(
  view: (record: Stored, show: UrlView) => object,
): Presenter<Stored> {
  const publicly = perRecord((record: Stored) => JSON.stringify(view(record, masked)));
  return (record, call) => {
    const json = publicly(record);
    return owns(call, record) && json.includes(MASK) ? JSON.stringify(view(record, unmasked)) : json;
  };
}

export function listing<Stored extends Entry>(
  { records, total }: { records: Stored[]; total: number },
  present: Presenter<Stored>,
  call: Call,
): Listing {
  const listed = records.map((record) => ({ id: record.id, json: present(record, call) }));
  const count = countFitting(listed, ({ json }) => Buffer.byteLength(json), MAX_MESSAGE_BYTES);
  return { records: listed.slice(0, count), total };
}

/** The value of the owner filter. */
export function ownerOf(mine: boolean | undefined, { principal }: Call): string | undefined {
  if (mine && !principal?.userId) throw new Refusal(401, 'mine=true needs the token of a signed-in user');
  return mine ? principal?.userId : undefined;
}
