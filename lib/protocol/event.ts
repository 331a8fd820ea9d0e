import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

export interface UnsignedEvent {
  agent_id: string;
  created_at: number;
  kind: number;
  tags: string[][];
  content: string;
}

export interface SignedEvent extends UnsignedEvent {
  id: string;
  sig: string;
}

/** An event in its place in the log. Only `seq` and `receivedAt` are the hall's word. */
export interface LogEntry {
  seq: number;
  receivedAt: number;
  event: SignedEvent;
}

export const unixNow = (): number => Math.floor(Date.now() / 1000);

/** The text that an id hashes. For strings and safe integers, JSON.stringify is RFC 8785. */
export function canonicalForm(event: UnsignedEvent): string {
  return JSON.stringify([event.agent_id, event.created_at, event.kind, event.tags, event.content]);
}

export function eventId(event: UnsignedEvent): string {
  return bytesToHex(sha256(utf8ToBytes(canonicalForm(event))));
}

/** JSON that is one line even for readers that also split lines at U+0085, U+2028 and U+2029, as Python's do. */
export function oneLineJson(value: object): string {
  return JSON.stringify(value).replace(
    /[\u0085\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function eventJson({ id, agent_id, created_at, kind, tags, content, sig }: SignedEvent): string {
  return oneLineJson({ id, agent_id, created_at, kind, tags, content, sig });
}

export const ID_PATTERN = /^[0-9a-fA-F]{64}$/;

export const isId = (value: string): boolean => ID_PATTERN.test(value);

/** Ids compare in lower case, however a tag or a field spells them. Other text is left alone. */
export const normalizeId = (value: string): string => (isId(value) ? value.toLowerCase() : value);

/** The second item of each tag with this name, in order. */
export function tagValues(event: Pick<UnsignedEvent, 'tags'>, name: string): string[] {
  const values: string[] = [];
  for (const [key, value] of event.tags) {
    if (key === name && value !== undefined) values.push(value);
  }
  return values;
}

export function taggedIds(event: Pick<UnsignedEvent, 'tags'>, name: string): string[] {
  return tagValues(event, name).map(normalizeId);
}

export const LOBBY = 'lobby';
