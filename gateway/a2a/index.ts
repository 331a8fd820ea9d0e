import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';

export const a2aRoutes = (_runtime: Runtime): Route[] => [];
