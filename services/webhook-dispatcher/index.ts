import type { Service } from '#lib/runtime/service';

const service: Service<'webhook-dispatcher', 'registry' | 'ledger'> = {
  migrations: [],
  async start() {
    return {};
  },
};

export default service;
