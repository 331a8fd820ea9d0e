import { isId, type UnsignedEvent } from '#lib/protocol/event';
import { isSchemaKind, Kind } from '#lib/protocol/kinds';

// A key is one byte for the tag's name, then its value in UTF-8. An id in an `e` or `p` tag is stored as
// its 32 bytes under a prefix of its own, which also makes its case irrelevant. Keys travel as hex.
const PREFIXES = { t: '01', branch: '02', schema: '03', proposedSchema: '04', e: '05', p: '06' };
const ID_PREFIXES: Record<string, string> = { e: '07', p: '08' };

export type IndexedTag = keyof typeof PREFIXES;
export type TotalledTag = 't' | 'branch' | 'schema';

/** SQL for whether a key is of a TotalledTag. */
export const IS_TOTALLED = 'get_byte(key, 0) <= 3';

export function tagKey(name: IndexedTag, value: string): string {
  const idPrefix = ID_PREFIXES[name];
  return idPrefix && isId(value)
    ? idPrefix + value.toLowerCase()
    : PREFIXES[name] + Buffer.from(value).toString('hex');
}

export function tagKeysOf({ kind, tags }: UnsignedEvent): string[] {
  const keys = new Set<string>();
  for (const [name, value] of tags) {
    const indexed = indexedAs(name, kind);
    if (indexed && value !== undefined) keys.add(tagKey(indexed, value));
  }
  return [...keys];
}

function indexedAs(name: string | undefined, kind: number): IndexedTag | undefined {
  if (name === 't' || name === 'e' || name === 'p' || name === 'branch') return name;
  if (name !== 's') return undefined;
  if (isSchemaKind(kind)) return 'schema';
  return kind === Kind.proposal ? 'proposedSchema' : undefined;
}
