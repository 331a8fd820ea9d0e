import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import type { Lifetime } from '#lib/runtime/lifetime';
import { messageOf, SetupError } from '#lib/runtime/refusal';
import type { Settings } from '#lib/runtime/settings';

/** Longer than the idle limit of common load balancers, so that they close first. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;
const BACKLOG = 4096;

/** Listens on HOST and PORT, and returns the port. On stopping, it finishes the requests under way. */
export async function listen(app: Express, { HOST, PORT }: Settings, lifetime: Lifetime): Promise<number> {
  // Express sets the prototype of each request and response, which V8 makes slow. These are born with it.
  class Request extends IncomingMessage {}
  class Response<Incoming extends IncomingMessage = IncomingMessage> extends ServerResponse<Incoming> {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request);
  app.response = Object.setPrototypeOf(Response.prototype, app.response);

  const server = createServer(
    { IncomingMessage: Request, ServerResponse: Response, keepAliveTimeout: KEEP_ALIVE_MS },
    app,
  );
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
