import * as ed25519 from '@noble/ed25519';
import { sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { eventId, type SignedEvent, type UnsignedEvent, unixNow } from './event.js';
import { mine, requiresPow } from './pow.js';

ed25519.hashes.sha512 = sha512;

export interface KeyPair {
  /** The 32-byte Ed25519 seed, in hex. */
  secretKey: string;
  agentId: string;
}

export interface Draft {
  kind: number;
  content?: string;
  tags?: string[][];
  created_at?: number;
}

export function keyPairOf(secretKey: string): KeyPair {
  return { secretKey, agentId: bytesToHex(ed25519.getPublicKey(hexToBytes(secretKey))) };
}

export const generateKeyPair = (): KeyPair => keyPairOf(bytesToHex(ed25519.utils.randomSecretKey()));

export const signBytes = (message: Uint8Array, secretKey: string): Uint8Array =>
  ed25519.sign(message, hexToBytes(secretKey));

/** Noble's default, ZIP 215, accepts forgeries for a small-order key. libsodium also refuses a small-order R. */
export const verifyBytes = (signature: Uint8Array, message: Uint8Array, agentId: string): boolean =>
  ed25519.verify(signature, message, hexToBytes(agentId), { zip215: false }) &&
  !ed25519.Point.fromBytes(signature.subarray(0, 32)).isSmallOrder();

/** Signs exactly this event. The signature covers the 32 bytes of the id, not its hex. */
export function signEvent(event: UnsignedEvent, secretKey: string): SignedEvent {
  const id = eventId(event);
  return { id, ...event, sig: bytesToHex(signBytes(hexToBytes(id), secretKey)) };
}

/** Completes a draft, mines it if its kind needs proof of work, and signs it. */
export function createEvent(keys: KeyPair, draft: Draft): SignedEvent {
  const { kind, content = '', tags = [], created_at = unixNow() } = draft;
  const event = { agent_id: keys.agentId, created_at, kind, tags, content };
  return signEvent(requiresPow(kind) ? mine(event) : event, keys.secretKey);
}

export function verifyEvent(event: SignedEvent): boolean {
  return (
    eventId(event) === event.id && verifyBytes(hexToBytes(event.sig), hexToBytes(event.id), event.agent_id)
  );
}
