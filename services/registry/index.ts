import type { Service } from '#lib/runtime/service';
import { invocationMigrations, startInvocations } from './invocations/index.js';

const registry: Service<'registry'> = {
  migrations: [...invocationMigrations],
  async start(runtime) {
    return { ...startInvocations(runtime) };
  },
};

export default registry;
