import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { canonicalForm, type SignedEvent, tagValues, type UnsignedEvent } from './event.js';
import { Kind } from './kinds.js';

export const MIN_POW_BITS = 12;
export const MAX_POW_BITS = 24;

export const requiresPow = (kind: number): boolean => kind === Kind.profile || kind === Kind.request;

export function leadingZeroBits(hex: string): number {
  const first = hex.search(/[^0]/);
  if (first === -1) return hex.length * 4;
  return first * 4 + Math.clz32(Number.parseInt(hex.charAt(first), 16)) - 28;
}

/** Why the event's proof of work is refused, if it is. */
export function powFault(event: SignedEvent): string | undefined {
  const [declared] = tagValues(event, 'pow');
  if (requiresPow(event.kind)) {
    const fault =
      declared === undefined ? `pow tag required for kind ${event.kind}` : declaredFault(event.id, declared);
    return fault && `PoW: ${fault}`;
  }
  return event.kind === Kind.vote && declared !== undefined ? declaredFault(event.id, declared) : undefined;
}

function declaredFault(id: string, declared: string): string | undefined {
  const bits = Number(declared);
  if (!/^\d+$/.test(declared) || bits > 256) return 'pow tag malformed: expected an integer from 0 to 256';
  if (bits < MIN_POW_BITS) return `pow_below_minimum: declared ${bits} bits, need ${MIN_POW_BITS}`;
  if (bits > MAX_POW_BITS) return `pow_above_max: declared ${bits} bits, at most ${MAX_POW_BITS}`;
  const actual = leadingZeroBits(id);
  return actual < bits
    ? `pow_does_not_meet_declared: declared ${bits} bits, the id has ${actual}`
    : undefined;
}

/** The event with `pow` and `nonce` tags that give its id enough leading zero bits. */
export function mine(event: UnsignedEvent, bits = MIN_POW_BITS): UnsignedEvent {
  const kept = event.tags.filter(([name]) => name !== 'pow' && name !== 'nonce');
  const withNonce = (nonce: string) => ({ ...event, tags: [...kept, ['pow', `${bits}`], ['nonce', nonce]] });

  // Everything before the nonce is hashed once.
  const form = canonicalForm(withNonce(''));
  const tail = `"]],${JSON.stringify(event.content)}]`;
  const start = sha256.create().update(utf8ToBytes(form.slice(0, -tail.length)));
  const tailBytes = utf8ToBytes(tail);
  for (let nonce = 0; ; nonce++) {
    const digest = start
      .clone()
      .update(utf8ToBytes(`${nonce}`))
      .update(tailBytes)
      .digest();
    if (leadingZeroBits(bytesToHex(digest.subarray(0, Math.ceil(bits / 8)))) >= bits) {
      return withNonce(`${nonce}`);
    }
  }
}
