import type { Api } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { InvocationServiceDefinition } from '#proto/registry/v1/invocations';

export const invocationMigrations: string[] = [];

export function startInvocations(_runtime: ServiceRuntime<never>): Api<InvocationServiceDefinition> {
  return {};
}
