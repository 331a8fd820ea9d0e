import type { Runtime } from '#lib/runtime/service';
import { eventRoutes } from './anp2/events.js';
import { networkRoutes } from './anp2/network.js';
import { publishRoutes } from './anp2/publish.js';
import { statusRoutes } from './anp2/status.js';
import { streamRoutes } from './anp2/stream.js';
import { taskRoutes } from './anp2/tasks.js';
import { createApp } from './app.js';
import { describingRoutes } from './describe/routes.js';
import { ledgerRoutes } from './registry/ledger.js';
import { listen } from './server.js';
import { StreamHub } from './stream/hub.js';

/** Starts the HTTP server, and returns its port. */
export async function startGateway(runtime: Runtime): Promise<number> {
  const hub = new StreamHub(runtime);
  const routes = [
    ...publishRoutes(runtime),
    ...eventRoutes(runtime),
    ...taskRoutes(runtime),
    ...networkRoutes(runtime),
    ...streamRoutes(hub),
    ...statusRoutes(runtime),
    ...ledgerRoutes(runtime),
  ];
  routes.push(...describingRoutes(routes, runtime.settings));
  const port = await listen(createApp(routes, runtime.settings), runtime.settings, runtime.lifetime);
  // Streams never end by themselves, so they are closed before the server waits for its requests.
  runtime.lifetime.onStop(() => hub.close());
  return port;
}
