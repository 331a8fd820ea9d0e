import {
  type Agent,
  type ClientRequest,
  type IncomingHttpHeaders,
  IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { createProxyMiddleware, type RequestHandler } from 'http-proxy-middleware';
import type { Outbound } from '#lib/runtime/outbound/client';
import type { Target } from '#proto/registry/v1/invocations';

export interface Message {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** The request that the middleware sends on. It is built anew, so the caller's own headers are out of its reach. */
class Forwarded extends IncomingMessage {
  readonly origin: string;
  readonly answer: Promise<IncomingMessage>;
  answered!: (answer: IncomingMessage) => void;
  failed!: (error: unknown) => void;

  constructor(
    { socket }: IncomingMessage,
    url: URL,
    { headers, body }: Message,
    readonly signal: AbortSignal,
  ) {
    super(socket);
    this.origin = url.origin;
    this.method = 'POST';
    this.url = url.pathname + url.search;
    this.headers = { ...headers, 'content-length': `${body.length}` };
    this.complete = true;
    this.push(body);
    this.push(null);
    this.answer = new Promise((resolve, reject) => {
      this.answered = resolve;
      this.failed = reject;
    });
  }

  follow(request: ClientRequest): void {
    // An upgrade that nobody asked for closes the request with neither an answer nor an error.
    request.once('close', () => this.failed(new Error('the connection closed')));
    if (this.signal.aborted) request.destroy();
    else this.signal.addEventListener('abort', () => request.destroy());
  }
}

const middlewareOn = (agent: Agent): RequestHandler<Forwarded> =>
  createProxyMiddleware<Forwarded>({
    agent,
    router: ({ origin }) => origin,
    changeOrigin: true,
    prependPath: false,
    toProxy: true,
    selfHandleResponse: true,
    // The default plugins would log the target's URL and show it in errors.
    ejectPlugins: true,
    plugins: [
      (server) => {
        server.on('proxyReq', (request, forwarded) => forwarded.follow(request));
        server.on('proxyRes', (answer, forwarded) => forwarded.answered(answer));
        server.on('error', (error, forwarded) => forwarded.failed(error));
      },
    ],
  });

export type Forward = (
  target: Target,
  message: Message,
  res: ServerResponse,
  signal: AbortSignal,
) => Promise<IncomingMessage>;

/** POSTs to an agent through the guarded client's sockets, and gives the answer once its headers have come. */
export function forwarder(outbound: Outbound): Forward {
  const middlewares = new Map<Agent, RequestHandler<Forwarded>>();

  return ({ url, grants }, message, res, signal) => {
    const agent = outbound.agentFor(url, grants);
    const middleware = middlewares.get(agent) ?? middlewareOn(agent);
    middlewares.set(agent, middleware);

    const forwarded = new Forwarded(res.req, new URL(url), message, signal);
    signal.addEventListener('abort', () => forwarded.failed(signal.reason));
    void middleware(forwarded, res, forwarded.failed);
    return forwarded.answer;
  };
}
