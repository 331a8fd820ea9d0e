import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';

export const registryRoutes = (_runtime: Runtime): Route[] => [];
