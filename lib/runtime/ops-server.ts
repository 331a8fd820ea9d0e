import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Lifetime } from './lifetime.js';
import { log } from './log.js';
import { startMetrics } from './metrics.js';
import { messageOf, SetupError } from './refusal.js';

/**
 * Serves liveness, readiness and metrics on a port that the public never sees. Readiness ignores the stores and
 * the other services: their outage would take every replica out at once, and delay the recovery.
 */
export async function serveOps(
  { host, port }: { host: string; port: number },
  isReady: () => boolean,
  lifetime: Lifetime,
): Promise<void> {
  const renderMetrics = await startMetrics();

  async function answer(path: string | undefined): Promise<[status: number, text: string]> {
    if (path === '/livez') return [200, 'alive\n'];
    if (path === '/readyz') return isReady() ? [200, 'ready\n'] : [503, 'starting or stopping\n'];
    if (path === '/metrics') return [200, await renderMetrics()];
    return [404, 'this port serves /livez, /readyz and /metrics\n'];
  }

  const server = createServer(async (req, res) => {
    const [status, text] = await answer(req.url?.split('?')[0]).catch(
      (error: unknown) => [500, messageOf(error)] as const,
    );
    res.writeHead(status, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (HOST, OPS_PORT): ${messageOf(error)}`);
  });
  lifetime.onStop(() => server.close().closeAllConnections());
  log.info(`probes and metrics are on port ${(server.address() as AddressInfo).port}`);
}
