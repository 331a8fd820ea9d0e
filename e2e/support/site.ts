import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A web site on loopback. It does not keep the process alive. */
export class Site {
  /** By path: a handler, text, or a value to send as JSON. Any other path is 404. */
  readonly pages = new Map<string, RequestListener | string | object>();
  /** The paths that were asked for. */
  readonly requests: string[] = [];
  readonly #server = createServer((req, res) => {
    const path = req.url ?? '';
    const page = this.pages.get(path);
    this.requests.push(path);
    req.socket.unref();
    if (typeof page === 'function') page(req, res);
    else res.writeHead(page ? 200 : 404).end(typeof page === 'string' ? page : JSON.stringify(page));
  }).unref();

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  get origin(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Serves a page, and gives its URL. */
  serve(path: string, page: RequestListener | string | object): string {
    this.pages.set(path, page);
    return this.origin + path;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }
}
