import { decode } from 'cborg';
import { Envelope } from '#lib/api/events';
import { isFields } from '#lib/protocol/content';
import { validate } from '#lib/runtime/input';
import { messageOf, Refusal } from '#lib/runtime/refusal';

/** A CBOR envelope as JSON text. Unlike JSON's, all its faults are a 400. */
export function cborToJson(body: Uint8Array): string {
  try {
    const value: unknown = decode(body, { rejectDuplicateMapKeys: true, rejectInvalidUtf8: true });
    if (!isFields(value)) throw new Error('the root must be a map');
    return JSON.stringify(validate(Envelope, value, 'body'));
  } catch (error) {
    throw new Refusal(400, `not a CBOR event: ${messageOf(error)}`);
  }
}
