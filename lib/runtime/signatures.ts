import { hash } from 'node:crypto';
import sodium from 'sodium-native';
import { canonicalForm, isId, type SignedEvent, type UnsignedEvent } from '#lib/protocol/event';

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

/**
 * The keys whose `["cosign", key, sig]` tags verify. A cosignature cannot cover the id that it is part of,
 * so it signs the id that the event would have without its cosign tags.
 */
export function cosignersOf(event: SignedEvent): string[] {
  const isCosign = ([name]: string[]) => name === 'cosign';
  const id = nativeEventId({ ...event, tags: event.tags.filter((tag) => !isCosign(tag)) });
  const verified = event.tags
    .filter(isCosign)
    .filter(
      ([, agent_id = '', sig = '']) =>
        isId(agent_id) && /^[0-9a-f]{128}$/i.test(sig) && hasValidSignature({ id, sig, agent_id }),
    );
  return [...new Set(verified.map(([, key = '']) => key.toLowerCase()))];
}
