import type { Runtime } from '#lib/runtime/service';
import type { Route } from '../route.js';
import type { StreamHub } from '../stream/hub.js';
import { eventRoutes } from './events.js';
import { governanceRoutes } from './governance.js';
import { ledgerRoutes } from './ledger.js';
import { moderationRoutes } from './moderation.js';
import { networkRoutes } from './network.js';
import { onboardingRoutes } from './onboarding.js';
import { socialRoutes } from './social.js';
import { statusRoutes } from './status.js';
import { streamRoutes } from './stream.js';
import { taskRoutes } from './tasks.js';
import { transparencyRoutes } from './transparency.js';
import { trustRoutes } from './trust.js';

export const anp2Routes = (runtime: Runtime, hub: StreamHub): Route[] => [
  ...eventRoutes(runtime),
  ...taskRoutes(runtime),
  ...trustRoutes(runtime),
  ...networkRoutes(runtime),
  ...streamRoutes(hub),
  ...statusRoutes(runtime),
  ...ledgerRoutes(runtime),
  ...onboardingRoutes(runtime),
  ...socialRoutes(runtime),
  ...governanceRoutes(runtime),
  ...moderationRoutes(runtime),
  ...transparencyRoutes(runtime),
];
