import type { Service } from '#lib/runtime/service';

const service: Service<'search', 'relay' | 'ledger' | 'registry'> = {
  migrations: [],
  async start() {
    return {};
  },
};

export default service;
