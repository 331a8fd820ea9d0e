import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { SignedEvent } from '#lib/protocol/event';

const PREFIX = '/behind/a/prefix';
const PASSED_HEADERS = ['content-type', 'link', 'x-guildhall-seq'];

/**
 * A proxy to a hall that does its worst. It loses the first answer to every event after the hall has stored
 * it, and cuts every stream in the middle of a frame. It answers the first post that reads `slow down` with 429.
 */
export class BadLink {
  /** Runs before an event is first passed on. */
  beforeEvent: (event: SignedEvent) => unknown = () => {};
  /** Returns a body to serve, marked stale, in place of the hall's. */
  staleBody: (path: string) => unknown = () => undefined;
  /** When each event arrived, by id. */
  readonly arrivals = new Map<string, number[]>();
  readonly #server = createServer((req, res) => this.#serve(req, res).catch(() => res.destroy()));
  #target = '';

  async start(target: string): Promise<this> {
    this.#target = target;
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${PREFIX}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #serve(req: IncomingMessage, res: ServerResponse): Promise<unknown> {
    if (!req.url?.startsWith(PREFIX)) return res.writeHead(404).end();
    const path = req.url.slice(PREFIX.length);
    const stale = this.staleBody(path);
    if (stale) return res.writeHead(200, { 'x-guildhall-stale': 'true' }).end(JSON.stringify(stale));

    const body = (await text(req)) || undefined;
    const event: SignedEvent | undefined = body && JSON.parse(body);
    const isFirst = event && !this.arrivals.has(event.id);
    if (event) this.arrivals.set(event.id, [...(this.arrivals.get(event.id) ?? []), performance.now()]);
    if (isFirst && event.content === 'slow down') return res.writeHead(429, { 'retry-after': '1' }).end();
    if (isFirst) await this.beforeEvent(event);

    const left = new AbortController();
    res.on('close', () => left.abort());
    const answer = await fetch(this.#target + path, { method: req.method, body, signal: left.signal });
    if (isFirst) return res.destroy();
    res.writeHead(
      answer.status,
      [...answer.headers].filter(([name]) => PASSED_HEADERS.includes(name)),
    );
    if (!answer.headers.has('x-guildhall-seq')) return res.end(await answer.text());

    res.flushHeaders();
    let frames = '';
    for await (const chunk of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      frames += chunk;
      const [first] = /^id: \d+\ndata: .*\n\n/m.exec(frames) ?? [];
      if (first) return res.end(`${first}id: 999999\ndata: {"cut`);
    }
    return res.end();
  }
}
