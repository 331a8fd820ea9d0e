import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json } from './hall.js';

/** Words of one group mean the same here. Each group is a dimension, and the last is everything else. */
const CONCEPTS = [/rain|umbrella/i, /invoice|billing/i, /dog|puppy/i, /poem|verse/i];

export function conceptsIn(text: string, width: number): number[] {
  const values = Array.from({ length: width }, (_, index) => Number(CONCEPTS[index]?.test(text) ?? false));
  return values.includes(1) ? values : values.with(-1, 1);
}

/** Answers on loopback as the embedding APIs of OpenAI, Voyage and Ollama are documented to. */
export class EmbeddingServer {
  readonly requests: { path: string; headers: IncomingHttpHeaders; body: Json }[] = [];
  /** The width of vectors when a request names none. */
  width = 8;
  /** The status of every answer, or `hang` for none. */
  status: number | 'hang' = 200;
  /** A request with this in any text gets 400. */
  refusedWord = 'unspeakable';

  readonly #server = createServer(async (req, res) => {
    const body: Json = req.method === 'POST' ? await json(req) : undefined;
    const path = req.url ?? '';
    this.requests.push({ path, headers: req.headers, body });
    if (this.status === 'hang') return;
    const [status, reply] = this.#answer(path, body, this.status);
    res.writeHead(status, { 'content-type': 'application/json' });
    res.end(JSON.stringify(reply ?? { error: { message: `refused for ${req.headers.authorization}` } }));
  });

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Every text that it has been sent. */
  get texts(): string[] {
    return this.requests.flatMap(({ body }) => body?.input ?? []);
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return this;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  #answer(path: string, body: Json, status: number): [number, object?] {
    if (path !== '/v1/embeddings' && path !== '/api/embed') return [404];
    if (status !== 200) return [status];
    const { model, input, dimensions, output_dimension } = body;
    if (!model || input.some((text: string) => !text || text.includes(this.refusedWord))) return [400];
    const embeddings = input.map((text: string) =>
      conceptsIn(text, dimensions ?? output_dimension ?? this.width),
    );
    if (path === '/api/embed') return [200, { model, embeddings, prompt_eval_count: input.length }];
    // Only `index` says which text an item is for.
    const data = embeddings.map((embedding: number[], index: number) => ({
      object: 'embedding',
      embedding,
      index,
    }));
    return [200, { object: 'list', data: data.reverse(), model, usage: { total_tokens: input.length } }];
  }
}
