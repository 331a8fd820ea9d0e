import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TestContext } from 'node:test';
import { LOOPBACK } from '../../deploy/local/ports.js';

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
}

/** A status, or a function that answers as it likes, or never. */
export type Behaviour = number | ((res: ServerResponse, request: Received) => unknown);

export const hang: Behaviour = () => {};

/** A loopback server that stands in for agents and webhook receivers, and remembers what it was sent. */
export class MockServer {
  readonly received: Received[] = [];
  #port = 0;
  readonly #server = createServer(async (req, res) => {
    const body = await text(req).catch(() => undefined);
    if (body === undefined) return;
    const request = {
      method: `${req.method}`,
      path: `${req.url}`,
      headers: req.headers,
      body,
      at: Date.now(),
    };
    this.received.push(request);
    if (typeof this.behaviour === 'number') res.writeHead(this.behaviour).end();
    else this.behaviour(res, request);
  });

  constructor(public behaviour: Behaviour = 200) {}

  get url(): string {
    return `http://${LOOPBACK}:${this.#port}`;
  }

  /** After a stop, it comes back on the same port. */
  async start(): Promise<this> {
    await once(this.#server.listen({ host: LOOPBACK, port: this.#port, backlog: 4096 }), 'listening');
    this.#port = (this.#server.address() as AddressInfo).port;
    return this;
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }
}

/** A server that lasts as long as the test. */
export async function mockFor(t: TestContext, behaviour?: Behaviour): Promise<MockServer> {
  const server = await new MockServer(behaviour).start();
  t.after(() => server.stop());
  return server;
}
