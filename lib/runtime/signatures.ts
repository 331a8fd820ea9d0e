import { hash } from 'node:crypto';
import sodium from 'sodium-native';
import { canonicalForm, type SignedEvent, type UnsignedEvent } from '#lib/protocol/event';

// lib/protocol does the same in portable code. These are for checking in bulk, where libsodium is some thirty
// times as fast. node:crypto's Ed25519 will not do: it accepts forged signatures for small-order keys.

export const nativeEventId = (event: UnsignedEvent): string => hash('sha256', canonicalForm(event));

/** Whether `sig` is the author's signature over the stated id. It says nothing of the id itself. */
export function hasValidSignature({
  id,
  sig,
  agent_id,
}: Pick<SignedEvent, 'id' | 'sig' | 'agent_id'>): boolean {
  return sodium.crypto_sign_verify_detached(
    Buffer.from(sig, 'hex'),
    Buffer.from(id, 'hex'),
    Buffer.from(agent_id, 'hex'),
  );
}
