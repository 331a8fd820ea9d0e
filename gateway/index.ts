import type { Runtime } from '#lib/runtime/service';
import { createApp } from './app.js';
import { describingRoutes } from './describe/routes.js';
import { allRoutes } from './routes.js';
import { listen } from './server.js';
import { StreamHub } from './stream/hub.js';

/** Starts the HTTP server, and returns its port. */
export async function startGateway(runtime: Runtime): Promise<number> {
  const { settings, lifetime } = runtime;
  const hub = new StreamHub(runtime);
  const routes = allRoutes(runtime, hub);
  const app = createApp([...routes, ...describingRoutes(routes, settings)], runtime);
  const port = await listen(app, settings, lifetime);
  // Streams never end by themselves, so they are closed before the server waits for its requests.
  lifetime.onStop(() => hub.close());
  return port;
}
