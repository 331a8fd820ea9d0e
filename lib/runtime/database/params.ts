/** Collects the parameters of a statement whose conditions depend on the request. */
export class Params {
  readonly values: unknown[] = [];

  /** The placeholder for `value`. */
  add(value: unknown, type: string): string {
    return `$${this.values.push(value)}::${type}`;
  }
}

export const hexBytes = (hex: string): Buffer => Buffer.from(hex, 'hex');

const TYPE_IDS = { bytea: 17, text: 25 };
const HEADER_BYTES = 20;

/**
 * A `text[]` or `bytea[]` parameter in Postgres's binary form (see array_recv). The text form
 * would escape every quote here and unescape it there. Strings are hex for bytea.
 */
export function binaryArray(type: keyof typeof TYPE_IDS, values: string[]): Buffer {
  const encoding = type === 'bytea' ? 'hex' : 'utf8';
  const size = values.reduce((total, value) => total + 4 + Buffer.byteLength(value, encoding), HEADER_BYTES);
  const buffer = Buffer.allocUnsafe(size);
  let offset = 0;
  // Dimensions, whether any item is null, item type, length, first index.
  for (const word of [1, 0, TYPE_IDS[type], values.length, 1]) offset = buffer.writeInt32BE(word, offset);
  for (const value of values) {
    const length = buffer.write(value, offset + 4, encoding);
    offset = buffer.writeInt32BE(length, offset) + length;
  }
  return buffer;
}

/** An array parameter of numbers or booleans, which need no quoting. */
export const plainArray = (values: (number | boolean)[]): string => `{${values.join(',')}}`;
