// Content is whatever its author signed. These readers treat a value of the wrong type as absent.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const asFields = (value: unknown): Fields => (isFields(value) ? value : {});

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A string with a lone surrogate is not text: it cannot be written as UTF-8. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value.isWellFormed() ? value : undefined;
}

export function asNumber(value: unknown, min: number, max: number): number | undefined {
  return typeof value === 'number' && value >= min && value <= max ? value : undefined;
}

export function asOneOf<T extends string>(value: unknown, options: readonly T[]): T | undefined {
  return options.find((option) => option === value);
}

/** Clients write amounts and deadlines both as numbers and as strings of digits. */
export function digitsToNumber(value: unknown): unknown {
  return typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
}

// Python's json module writes NaN and Infinity, and the reference relay reads them. Here both become an
// infinite number, so that the rules refuse them and do not mistake the whole content for prose.
const STRING_OR_NON_FINITE = /"(?:[^"\\]|\\.)*"?|NaN|Infinity/gs;

export function parseContent(content: string): unknown {
  const json = /NaN|Infinity/.test(content)
    ? content.replace(STRING_OR_NON_FINITE, (token) => (token.startsWith('"') ? token : '1e999'))
    : content;
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export const contentFields = (event: { content: string }): Fields => asFields(parseContent(event.content));

export const MAX_DEPTH = 64;

/** Whether parsed JSON can go into a reply: writing deep JSON overflows our stack, reading it the client's. */
export function isShallow(value: unknown, depth = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => isShallow(item, depth - 1));
}

/** An event's content, for a reply: an empty object unless it is an object of a safe depth. */
export function payloadOf(event: { content: string }): Fields {
  const fields = contentFields(event);
  return isShallow(fields) ? fields : {};
}

/** The first `count` code points. */
export const preview = (text: string, count: number): string =>
  [...text.slice(0, count * 2)].slice(0, count).join('');
