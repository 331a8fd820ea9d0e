import type { Api } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { InvocationServiceDefinition } from '#proto/registry/v1/invocations';
import { appender } from './store.js';

export { invocationMigrations } from './migrations.js';

export function startInvocations({ db }: ServiceRuntime<never>): Api<InvocationServiceDefinition> {
  const append = appender(db);
  return {
    async recordInvocation(invocation) {
      await append({
        id: invocation.id,
        agent_id: invocation.agentId,
        mode: 'proxy',
        status: invocation.status,
        authenticated: true,
        latency_ms: invocation.latencyMs,
        payload_size: invocation.requestSize,
        response_size: invocation.responseSize,
        error_msg: invocation.errorMsg,
        caller_id: invocation.callerId,
      });
      return {};
    },
  };
}
