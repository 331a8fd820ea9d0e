import type { EntryHealth, EntryType } from '#lib/api/search';
import { foldName, spaceOut } from '../ranking/terms.js';

const MAX_NAME_CHARS = 200;
const MAX_DESCRIPTION_CHARS = 2000;
const MAX_DETAILS_CHARS = 32_000;
const MAX_LIST_ITEMS = 200;
const MAX_DOTTED_PREFIXES = 8;
const MAX_MEANING_CHARS = 2000;

/** One thing that can be found. */
export interface Entry {
  type: EntryType;
  id: string;
  name: string;
  /** Whatever else finds it exactly, such as its id. */
  aliases: string[];
  description: string;
  capabilities: string[];
  tags: string[];
  /** More about what it does: its skills or tools. */
  details: string;
  /** Who runs it, and on which hosts. Keywords find these, but they say nothing about meaning. */
  sources: string[];
  /** `unknown` with a key means that its beats decide. */
  health: EntryHealth;
  agentKey?: string;
  /** Labels beyond those that follow from the fields above. */
  labels: string[];
}

export const keyOf = (type: EntryType, id: string): string => `${type}:${id}`;

export const clip = (text: string, maxChars: number): string => text.slice(0, maxChars).toWellFormed();

const clipList = (items: string[]): string[] =>
  [...new Set(items)].slice(0, MAX_LIST_ITEMS).map((item) => clip(item, MAX_NAME_CHARS));

/** Cuts each field to the size that is indexed. */
export const bounded = (entry: Entry): Entry => ({
  ...entry,
  name: clip(entry.name, MAX_NAME_CHARS),
  aliases: clipList(entry.aliases),
  description: clip(entry.description, MAX_DESCRIPTION_CHARS),
  capabilities: clipList(entry.capabilities),
  tags: clipList(entry.tags),
  details: clip(
    `${entry.description.slice(MAX_DESCRIPTION_CHARS)}\n${entry.details}`.trim(),
    MAX_DETAILS_CHARS,
  ),
  sources: clipList(entry.sources),
  labels: clipList(entry.labels),
});

/** The text that is embedded. */
export function meaningOf({ name, description, capabilities, tags, details }: Entry): string {
  const parts = [spaceOut(name), description, spaceOut([...capabilities, ...tags].join(', ')), details];
  return clip(parts.filter(Boolean).join('. '), MAX_MEANING_CHARS);
}

type Facet =
  | 'type'
  | 'name'
  | 'capability'
  | 'tag'
  | 'health'
  | 'key'
  | 'beats'
  | 'status'
  | 'lifecycle'
  | 'hosting'
  | 'protocol'
  | 'is';

/** Filters are made of labels, so that every index can apply them before it cuts its ranking. */
export const label = (facet: Facet, value: string): string =>
  `${facet}:${foldName(clip(value, MAX_NAME_CHARS))}`;

export const nameLabel = (name: string): string => label('name', name);

/** A registered agent that has become one entry with a key. */
export const LINKED = label('is', 'linked');
/** An entry whose key may be offered as a neighbour. */
export const SOCIABLE = label('is', 'sociable');

function dottedPrefixes(name: string): string[] {
  const parts = name.split('.', MAX_DOTTED_PREFIXES);
  return [name, ...parts.map((_, index) => parts.slice(0, index + 1).join('.'))];
}

export function labelsOf({ type, capabilities, tags, health, agentKey, labels }: Entry): string[] {
  const all = [
    label('type', type),
    label('health', health),
    ...capabilities.flatMap(dottedPrefixes).map((name) => label('capability', name)),
    ...tags.map((tag) => label('tag', tag)),
    ...(agentKey ? [label('key', agentKey)] : []),
    ...(agentKey && health === 'unknown' ? [label('beats', agentKey)] : []),
    ...labels,
  ];
  return [...new Set(all)];
}

/** Only the host of each URL: a path or a query may hold a secret. */
export const hostsOf = (urls: unknown[]): string[] =>
  urls.flatMap((url) => (typeof url === 'string' && URL.canParse(url) ? new URL(url).hostname : []));
