import type { Api } from '#lib/runtime/rpc/contract';
import type { InvocationServiceDefinition } from '#proto/registry/v1/invocations';
import type { Context } from '../context.js';
import { getAgentMetrics, getTimeseries } from './agent-metrics.js';
import { clockOf } from './clock.js';
import type { InvocationContext } from './context.js';
import { hallMetrics } from './hall-metrics.js';
import { listInvocations } from './list.js';
import { admitCall, recordCall } from './proxy.js';
import { reporter } from './report.js';
import { prune } from './retention.js';
import { appender } from './store.js';

export { invocationMigrations } from './migrations.js';

const SLIDE_INTERVAL_MS = 1000;
const PRUNE_INTERVAL_MS = 600_000;

export function startInvocations(registry: Context): Api<InvocationServiceDefinition> {
  const { db, lifetime, settings } = registry;
  const context: InvocationContext = { ...registry, append: appender(db), present: clockOf(db) };

  // Readers move the day's edge too, but only a little. This keeps that little enough.
  lifetime.every(SLIDE_INTERVAL_MS, "moving the last day's edge", async (stopping) => {
    while (!stopping.aborted && (await context.present()).isBehind);
  });
  lifetime.every(PRUNE_INTERVAL_MS, 'pruning invocations', async (stopping) =>
    prune(db, (await context.present()).end, settings.INVOCATION_RETENTION_DAYS, stopping),
  );

  return {
    admitCall: (request, call) => admitCall(context, request, call),
    recordInvocation: (request) => recordCall(context, request),
    reportInvocation: reporter(context),
    listInvocations: (request) => listInvocations(context, request),
    getMetrics: hallMetrics(context),
    getAgentMetrics: (request, call) => getAgentMetrics(context, request, call),
    getTimeseries: (request) => getTimeseries(context, request),
  };
}
