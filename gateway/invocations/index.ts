import type { Runtime } from '#lib/runtime/service';
import { AgentProxy } from '../proxy/proxy.js';
import { proxyRoutes } from '../proxy/routes.js';
import type { Route } from '../route.js';
import { metricsRoutes } from './metrics.js';
import { reportRoutes } from './reports.js';

export function invocationRoutes(runtime: Runtime): Route[] {
  const proxy = new AgentProxy(runtime);
  // A read waits for the records of calls that this gateway has already answered.
  const afterRecords = (route: Route): Route =>
    route.method === 'get'
      ? { ...route, handle: (input) => proxy.recorded().then(() => route.handle(input)) }
      : route;
  return [...proxyRoutes(proxy), ...metricsRoutes(runtime), ...reportRoutes(runtime)].map(afterRecords);
}
