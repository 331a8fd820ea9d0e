import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';
import { adminRoutes } from './admin.js';
import { agentRoutes } from './agents.js';
import { authRoutes } from './auth.js';
import { mcpRegistryRoutes } from './mcp-registry.js';
import { mcpServerRoutes } from './mcp-servers.js';

export const registryRoutes = (runtime: Runtime): Route[] => [
  ...agentRoutes(runtime),
  ...mcpServerRoutes(runtime),
  ...mcpRegistryRoutes(runtime),
  ...authRoutes(runtime),
  ...adminRoutes(runtime),
];
