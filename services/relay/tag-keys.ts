import { isId } from '#lib/protocol/event';

// A key is one byte for the tag's name, then its value in UTF-8. An id in an `e` or `p` tag is stored as
// its 32 bytes under a prefix of its own, which also makes its case irrelevant. Keys travel as hex.
const PREFIXES = new Map<string, { text: string; id?: string }>([
  ['t', { text: '01' }],
  ['branch', { text: '02' }],
  ['e', { text: '03', id: '04' }],
  ['p', { text: '05', id: '06' }],
]);

export type IndexedTag = 't' | 'branch' | 'e' | 'p';

/** SQL for whether a key is a topic's. The topic is the key from its second byte. */
export const IS_TOPIC_KEY = 'get_byte(key, 0) = 1';

export function tagKey(name: IndexedTag, value: string): string {
  const prefix = PREFIXES.get(name);
  return prefix?.id && isId(value)
    ? prefix.id + value.toLowerCase()
    : prefix?.text + Buffer.from(value).toString('hex');
}

export function tagKeysOf(tags: string[][]): string[] {
  const keys = new Set<string>();
  for (const [name = '', value] of tags) {
    if (value !== undefined && PREFIXES.has(name)) keys.add(tagKey(name as IndexedTag, value));
  }
  return [...keys];
}
