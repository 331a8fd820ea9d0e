import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';

export const directoryRoutes = (_runtime: Runtime): Route[] => [];
