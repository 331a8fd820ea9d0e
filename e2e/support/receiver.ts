import assert from 'node:assert/strict';
import { createHash, createHmac } from 'node:crypto';
import type { TestContext } from 'node:test';
import type { Answer, Hall, Json } from './hall.js';
import { type Behaviour, MockServer, type Received } from './mock-server.js';
import { eventually } from './wait.js';

/** The check that agennect tells receivers to make. */
export function isSignedWith(secret: string, { headers, body }: Received): boolean {
  const [, time, signature] = /^t=(\d+),v1=([0-9a-f]{64})$/.exec(`${headers['x-agennect-signature']}`) ?? [];
  const key = createHash('sha256').update(secret).digest('hex');
  return createHmac('sha256', key).update(`${time}.${body}`).digest('hex') === signature;
}

export const targetsOf = (payloads: Json[]): string[] => payloads.map(({ data }) => data.target_id);

/** A webhook and the server behind it. Both last as long as the test. */
export class Receiver extends MockServer {
  /** The reply to its creation. */
  hook: Json;

  private constructor(
    readonly hall: Hall,
    behaviour?: Behaviour,
  ) {
    super(behaviour);
  }

  static async subscribe(
    t: TestContext,
    hall: Hall,
    events?: string[],
    behaviour?: Behaviour,
  ): Promise<Receiver> {
    const receiver = await new Receiver(hall, behaviour).start();
    t.after(async () => {
      await receiver.stop();
      if (receiver.hook) await receiver.admin('DELETE');
    });
    const fields = { name: 'receiver', url: `${receiver.url}/hook`, events };
    const { status, text, body } = await hall.post('/admin/webhooks', fields, hall.admin);
    assert.equal(status, 201, text);
    receiver.hook = body;
    return receiver;
  }

  get path(): string {
    return `/v1/admin/webhooks/${this.hook.id}`;
  }

  get payloads(): Json[] {
    return this.received.map(({ body }) => JSON.parse(body));
  }

  admin(method: string, suffix = '', body?: unknown): Promise<Answer> {
    return this.hall.request(method, this.path + suffix, body, this.hall.admin);
  }

  /** Its row in the list of webhooks. */
  async listed(): Promise<Json> {
    const { webhooks } = await this.hall.read('/admin/webhooks', this.hall.admin);
    return webhooks.find(({ id }: Json) => id === this.hook.id);
  }

  async log(query = ''): Promise<Json[]> {
    const pages = await this.hall.pages(`${this.path}/deliveries${query}`, this.hall.admin);
    return pages.flatMap(({ deliveries }) => deliveries);
  }

  /** Its newest delivery, once that has been attempted. */
  attempted(): Promise<Json> {
    return eventually(async () => {
      const [delivery] = await this.log();
      assert.ok(delivery.attempt_count > 0);
      return delivery;
    });
  }

  /** Waits until all that has happened so far is delivered, and gives the payloads in the order of their events. */
  async drained(limitMs?: number): Promise<Json[]> {
    await eventually(async () => {
      const { headers, body } = await this.admin('GET', '/deliveries?status=pending&limit=1');
      assert.deepEqual([headers.get('x-guildhall-stale'), body.deliveries], [null, []]);
    }, limitMs);
    const seqOf = ({ headers }: Received) => Number(headers['x-guildhall-seq']);
    return this.received.toSorted((a, b) => seqOf(a) - seqOf(b)).map(({ body }) => JSON.parse(body));
  }
}
