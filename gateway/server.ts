import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express, Request as ExpressRequest, Response as ExpressResponse } from 'express';
import type { Lifetime } from '#lib/runtime/lifetime';
import { timings } from '#lib/runtime/metrics';
import { messageOf, SetupError } from '#lib/runtime/refusal';
import type { Settings } from '#lib/runtime/settings';
import { admitBody, refuseBody } from './load/bodies.js';
import { watchUnsent } from './load/unsent.js';

/** Longer than the idle limit of common load balancers, so that they close first. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;
const BACKLOG = 4096;
const MAX_CONNECTIONS = 50_000;
/** For a request to arrive in full, so that a stalled upload gives its room back. */
const REQUEST_TIMEOUT_MS = 60_000;

/** Listens on HOST and PORT, and returns the port. On stopping, it finishes the requests under way. */
export async function listen(app: Express, settings: Settings, lifetime: Lifetime): Promise<number> {
  const { HOST, PORT } = settings;
  // Express sets the prototype of each request and response, which V8 makes slow. These are born with it.
  class Request extends IncomingMessage {}
  class Response<Incoming extends IncomingMessage = IncomingMessage> extends ServerResponse<Incoming> {
    override end(...args: unknown[]): this {
      Reflect.apply(super.end, this, args);
      watchUnsent(this);
      return this;
    }
  }
  app.request = Object.setPrototypeOf(Request.prototype, app.request);
  app.response = Object.setPrototypeOf(Response.prototype, app.response);

  const server = createServer(
    {
      IncomingMessage: Request,
      ServerResponse: Response,
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
    },
    (req, res) => {
      if (timings) time(req as ExpressRequest, res);
      if (admitBody(req, res)) app(req, res);
      else refuseBody(req as ExpressRequest, res as ExpressResponse, settings);
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(PORT, HOST, BACKLOG), 'listening').catch((error: unknown) => {
    throw new SetupError(`Cannot listen on ${HOST}:${PORT} (HOST, PORT): ${messageOf(error)}`);
  });

  lifetime.onStop(async () => {
    server.prependListener('request', (_req, res) => res.setHeader('Connection', 'close'));
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    const cutOff = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
    await once(server.close(), 'close');
    clearInterval(sweep);
    clearTimeout(cutOff);
  });
  return (server.address() as AddressInfo).port;
}

/** Labelled by the route's pattern and never by the path, so that callers cannot add series. */
function time(req: ExpressRequest, res: ServerResponse): void {
  const stopTimer = timings?.requests.startTimer();
  res.on('close', () => {
    const route = [req.route?.path ?? 'none'].flat()[0];
    stopTimer?.({ method: req.method, route, status: res.headersSent ? res.statusCode : 499 });
  });
}
