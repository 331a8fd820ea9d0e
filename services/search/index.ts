import { unavailable } from '#lib/runtime/refusal';
import type { Service } from '#lib/runtime/service';

const service: Service<'search', 'relay' | 'ledger' | 'registry'> = {
  migrations: [],
  async start() {
    return { search: () => Promise.reject(unavailable('search has no index yet')) };
  },
};

export default service;
