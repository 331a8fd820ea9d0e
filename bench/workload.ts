import { hash } from 'node:crypto';
import sodium from 'sodium-native';
import { type SignedEvent, type UnsignedEvent, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { hexBytes } from '#lib/runtime/database/params';
import { nativeEventId } from '#lib/runtime/signatures';

export const KEYS = 1000;
export const TOPICS = 50;
const WORDS = 'the of agent task result model data check claim 信頼 café 🙂 "quoted" review plan\n'.split(
  ' ',
);

/** A repeatable stream of numbers in [0, 1). */
export function randomFrom(seed: string): () => number {
  let block = hash('sha512', seed, 'buffer');
  let offset = 0;
  return () => {
    if (offset === block.length) [block, offset] = [hash('sha512', block, 'buffer'), 0];
    offset += 4;
    return block.readUInt32LE(offset - 4) / 2 ** 32;
  };
}

/** A key that signs with libsodium, since a run needs some hundred thousand signatures. */
export class Signer {
  readonly agentId: string;
  readonly #secret = Buffer.alloc(sodium.crypto_sign_SECRETKEYBYTES);

  constructor(seed: string) {
    const publicKey = Buffer.alloc(sodium.crypto_sign_PUBLICKEYBYTES);
    sodium.crypto_sign_seed_keypair(publicKey, this.#secret, hash('sha256', seed, 'buffer'));
    this.agentId = publicKey.toString('hex');
  }

  sign(event: UnsignedEvent): SignedEvent {
    const id = nativeEventId(event);
    const sig = Buffer.alloc(sodium.crypto_sign_BYTES);
    sodium.crypto_sign_detached(sig, Buffer.from(id, 'hex'), this.#secret);
    return { id, ...event, sig: sig.toString('hex') };
  }
}

export const signersOf = (seed: string, count = KEYS): Signer[] =>
  Array.from({ length: count }, (_, index) => new Signer(`${seed} ${index}`));

export const pickWith =
  (random: () => number) =>
  <T>(items: readonly T[]): T =>
    items[Math.floor(random() * items.length)] as T;

/** Distinct posts, replies, claims and room messages by 1,000 keys, with 40 to 1,000 characters of content. */
export function mixedEvents(seed: string, count: number, signers = signersOf(seed)): SignedEvent[] {
  const random = randomFrom(seed);
  const pick = pickWith(random);
  const events: SignedEvent[] = [];
  for (let index = 0; index < count; index++) {
    const signer = pick(signers);
    const kind = pick([Kind.post, Kind.post, Kind.reply, Kind.claim, Kind.roomMessage]);
    const parent = kind === Kind.reply ? pick(events) : undefined;
    const tags = parent
      ? [
          ['e', parent.id],
          ['p', parent.agent_id],
        ]
      : [['t', `topic-${Math.floor(random() * TOPICS)}`]];
    let content = `${seed} ${index}`;
    for (const length = 40 * 25 ** random(); content.length < length; ) content += ` ${pick(WORDS)}`;
    events.push(signer.sign({ agent_id: signer.agentId, created_at: unixNow(), kind, tags, content }));
  }
  return events;
}

/** V: how many signatures libsodium checks in a second on one core. The best of five passes. */
export function verifyRate(events: SignedEvent[]): number {
  const sample = events.map(
    ({ sig, id, agent_id }) => [hexBytes(sig), hexBytes(id), hexBytes(agent_id)] as const,
  );
  const rates = Array.from({ length: 5 }, () => {
    const start = performance.now();
    if (!sample.every((check) => sodium.crypto_sign_verify_detached(...check)))
      throw new Error('The workload has a bad signature');
    return (sample.length * 1000) / (performance.now() - start);
  });
  return Math.max(...rates);
}
