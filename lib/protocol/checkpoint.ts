// The hall's signed statement of its tree: a C2SP checkpoint (c2sp.org/tlog-checkpoint) in a signed note
// (c2sp.org/signed-note).

import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { HASH_BYTES, leafHash, type Tree, verifyInclusion } from './merkle.js';
import { type KeyPair, signBytes, verifyBytes } from './signing.js';

export interface Checkpoint extends Tree {
  operator: string;
  treasury: string;
}

/** What `GET /log/receipt/:event_id` gives: proof of where an event stands in the log. */
export interface Receipt {
  id: string;
  seq: number;
  received_at: number;
  /** Base64 hashes, from the leaf upwards. */
  proof: string[];
  checkpoint: string;
}

export class ProofError extends Error {}

const ED25519 = Uint8Array.of(1);
const KEY_ID_BYTES = 4;
const SIGNATURE_BYTES = 64;
const NOTE = /^(guildhall\/([0-9a-f]{64})\/([0-9a-f]{64})\n(0|[1-9]\d{0,14})\n(\S+)\n)\n((?:— \S+ \S+\n)+)$/;

export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));

export function fromBase64(text: string): Uint8Array {
  try {
    return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  } catch {
    throw new ProofError('a hash or signature is not base64');
  }
}

/** The log's name, which is also its key's. Balances depend on the treasury, so the signature covers it too. */
export const originOf = (operator: string, treasury: string): string => `guildhall/${operator}/${treasury}`;

const keyIdOf = (origin: string, operator: string): Uint8Array =>
  sha256(concatBytes(utf8ToBytes(`${origin}\n`), ED25519, hexToBytes(operator))).subarray(0, KEY_ID_BYTES);

export function signCheckpoint({ size, root }: Tree, operator: KeyPair, treasury: string): string {
  const origin = originOf(operator.agentId, treasury);
  const text = `${origin}\n${size}\n${toBase64(root)}\n`;
  const signature = concatBytes(
    keyIdOf(origin, operator.agentId),
    signBytes(utf8ToBytes(text), operator.secretKey),
  );
  return `${text}\n— ${origin} ${toBase64(signature)}\n`;
}

/** Reads a checkpoint that the operator it names has signed. Whether that is the right operator is the caller's to say. */
export function openCheckpoint(note: string): Checkpoint {
  const [, text, operator = '', treasury = '', size, root = '', signatures = ''] = NOTE.exec(note) ?? [];
  if (text === undefined || fromBase64(root).length !== HASH_BYTES)
    throw new ProofError('not a Guildhall checkpoint');
  const origin = originOf(operator, treasury);
  const isSigned = signatures
    .split('\n')
    .filter((line) => line.startsWith(`— ${origin} `))
    .map((line) => fromBase64(line.split(' ')[2] ?? '').subarray(KEY_ID_BYTES))
    .some(
      (signature) =>
        signature.length === SIGNATURE_BYTES && verifyBytes(signature, utf8ToBytes(text), operator),
    );
  if (!isSigned) throw new ProofError("the checkpoint does not carry its operator's signature");
  return { operator, treasury, size: Number(size), root: fromBase64(root) };
}

/** Checks that `operator` has signed for the event's place and time in the log. Throws a ProofError if not. */
export function checkReceipt(
  { id, seq, received_at, proof, checkpoint: note }: Receipt,
  operator: string,
): Checkpoint {
  const checkpoint = openCheckpoint(note);
  if (checkpoint.operator !== operator.toLowerCase())
    throw new ProofError(`the checkpoint is by ${checkpoint.operator}, not ${operator}`);
  const isLeaf =
    /^[0-9a-f]{64}$/.test(id) &&
    [seq, received_at].every((value) => Number.isSafeInteger(value) && value >= 0);
  if (
    !isLeaf ||
    !verifyInclusion(
      leafHash({ seq, receivedAt: received_at, id }),
      seq - 1,
      checkpoint,
      proof.map(fromBase64),
    )
  ) {
    throw new ProofError(`the proof does not put ${id} at seq ${seq}, received at ${received_at}`);
  }
  return checkpoint;
}
