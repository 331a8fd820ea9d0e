import { keepPruned } from '#lib/runtime/leases';
import { log } from '#lib/runtime/log';
import type { Service } from '#lib/runtime/service';
import type { Context } from './context.js';
import { followRegistry } from './follow-registry.js';
import { getHealth, getSummary, HISTORY_MS, listHealth } from './history.js';
import { migrations } from './migrations.js';
import { startRefreshing } from './refresh-cards.js';
import { isProbing, startProbing } from './schedule.js';

const healthChecker: Service<'health-checker', 'registry'> = {
  migrations,

  async start(runtime) {
    const { settings } = runtime;
    const probes = isProbing(settings) ? await startProbing(runtime) : undefined;
    if (!probes) log.info('health checks and card refreshes are off');
    else if (settings.CARD_REFRESH_INTERVAL > 0) await startRefreshing(runtime);
    keepPruned(runtime, 'health_checker.checks', 'checked_at', HISTORY_MS);
    const context: Context = { ...runtime, agents: followRegistry(runtime, () => probes?.wake()) };

    return {
      getHealth: (request, call) => getHealth(context, request, call),
      listHealth: (request, call) => listHealth(context, request, call),
      getSummary: (request) => getSummary(context, request),
    };
  },
};

export default healthChecker;
