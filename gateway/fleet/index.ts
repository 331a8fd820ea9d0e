import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';
import { healthRoutes } from './health.js';
import { webhookRoutes } from './webhooks.js';

export const fleetRoutes = (runtime: Runtime): Route[] => [
  ...healthRoutes(runtime),
  ...webhookRoutes(runtime),
];
