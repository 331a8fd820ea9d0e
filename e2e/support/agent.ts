import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { SignedEvent } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { createEvent, generateKeyPair, type KeyPair, keyPairOf } from '#lib/protocol/signing';
import { required } from '#lib/runtime/settings';
import type { Hall, Json } from './hall.js';

/** A key that publishes to a hall. Content that is not a string is sent as JSON. */
export class Agent {
  readonly id: string;

  constructor(
    readonly hall: Hall,
    readonly keys: KeyPair = generateKeyPair(),
  ) {
    this.id = keys.agentId;
  }

  static operator(hall: Hall): Agent {
    return new Agent(hall, keyPairOf(required(hall.settings, 'OPERATOR_KEY')));
  }

  static several(hall: Hall, count: number): Agent[] {
    return Array.from({ length: count }, () => new Agent(hall));
  }

  sign(
    kind: number,
    content: unknown = randomUUID(),
    tags: string[][] = [],
    createdAt?: number,
  ): SignedEvent {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    return createEvent(this.keys, { kind, content: text, tags, created_at: createdAt });
  }

  async publish(...draft: Parameters<Agent['sign']>): Promise<SignedEvent> {
    const event = this.sign(...draft);
    const { status, text } = await this.hall.post('/events', event);
    assert.equal(status, 200, text);
    return event;
  }

  /** Requests a task, for 10 credits unless `amount` says otherwise. */
  request({
    amount = 10,
    capability = 'test.echo',
    tags = [],
    ...constraints
  }: Json = {}): Promise<SignedEvent> {
    const reward = { currency: 'credit', amount, payment_method: 'anp2_credit' };
    return this.publish(Kind.request, { capability, input: randomUUID(), constraints, reward }, tags);
  }

  /** Publishes a step of a task, or any other event about `subject`. */
  about(
    subject: { id: string },
    kind: number,
    content: object = {},
    createdAt?: number,
  ): Promise<SignedEvent> {
    return this.publish(kind, { ...content, nonce: randomUUID() }, [['e', subject.id]], createdAt);
  }

  credit(): Promise<Json> {
    return this.hall.read(`/agents/${this.id}/credit`);
  }
}

/** Publishes in batches, and requires that every event is accepted. */
export async function publishAll(hall: Hall, events: SignedEvent[]): Promise<void> {
  for (let start = 0; start < events.length; start += 500) {
    const { body } = await hall.post('/events/batch', events.slice(start, start + 500));
    assert.deepEqual(
      body.results.filter(({ accepted }: Json) => !accepted),
      [],
    );
  }
}

export const idsOf = (events: { id: string }[]): string[] => events.map(({ id }) => id);
