import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LOOPBACK } from '../deploy/local/ports.js';

/** Runs `use` beside a loopback server that answers each request at once with the JSON that `reply` gives. */
export async function withListener(
  reply: (req: IncomingMessage) => string,
  use: (url: string) => Promise<void>,
): Promise<void> {
  const server = createServer((req, res) =>
    req.resume().on('end', () => res.setHeader('Content-Type', 'application/json').end(reply(req))),
  );
  await once(server.listen(0, LOOPBACK), 'listening');
  try {
    await use(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}
