import type { Runtime } from '#lib/runtime/service';
import { a2aRoutes } from './a2a/index.js';
import { anp2Routes } from './anp2/index.js';
import { publishRoutes } from './anp2/publish.js';
import { dashboardRoutes } from './dashboard/index.js';
import { directoryRoutes } from './directory/index.js';
import { fleetRoutes } from './fleet/index.js';
import { invocationRoutes } from './invocations/index.js';
import { mcpRoutes } from './mcp/index.js';
import { registryRoutes } from './registry/index.js';
import type { Route } from './route.js';
import type { StreamHub } from './stream/hub.js';

/** Every route, in the order that they are tried. Where two share a path, the first has a `when`. */
export const allRoutes = (runtime: Runtime, hub: StreamHub): Route[] => [
  ...publishRoutes(runtime),
  ...directoryRoutes(runtime),
  ...mcpRoutes(runtime),
  ...a2aRoutes(runtime),
  ...registryRoutes(runtime),
  ...invocationRoutes(runtime),
  ...fleetRoutes(runtime),
  ...anp2Routes(runtime, hub),
  ...dashboardRoutes(runtime),
];
