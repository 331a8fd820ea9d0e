import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json } from './hall.js';

const NOTHING = Object.fromEntries(
  'kind find name description provider endpoint_url capabilities transport config_url package_url tools'
    .split(' ')
    .map((field) => [field, null]),
);

/** The JSON text of a model that read these fields and no others. */
export const reading = (fields: object): string => JSON.stringify({ ...NOTHING, ...fields });

/** A whole answer from each provider, by the path that it is asked at. */
export const WIRE = {
  '/v1/messages': (text: string, stop_reason = 'end_turn') => ({
    type: 'message',
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Reading.', signature: '' },
      { type: 'text', text },
    ],
    stop_reason,
  }),
  '/v1/chat/completions': (content: string, finish_reason = 'stop') => ({
    object: 'chat.completion',
    choices: [{ index: 0, finish_reason, message: { role: 'assistant', content, refusal: null } }],
  }),
  '/api/chat': (content: string, done_reason = 'stop') => ({
    message: { role: 'assistant', content },
    done: true,
    done_reason,
  }),
};

/** A loopback stand-in for a chat provider. It gives the queued replies in order, and hangs when there is none. */
export class ChatModel {
  readonly requests: { path: string; headers: IncomingHttpHeaders; body: Json }[] = [];
  readonly replies: { status?: number; body: unknown }[] = [];
  readonly #server = createServer(async (req, res) => {
    const path = req.url ?? '';
    this.requests.push({ path, headers: req.headers, body: await json(req) });
    if (!(path in WIRE)) return void res.writeHead(404).end();
    const reply = this.replies.shift();
    if (reply)
      res
        .writeHead(reply.status ?? 200, { 'content-type': 'application/json' })
        .end(JSON.stringify(reply.body));
  });

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return this;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }
}
