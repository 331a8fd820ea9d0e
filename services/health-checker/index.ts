import type { Service } from '#lib/runtime/service';

const service: Service<'health-checker', 'registry'> = {
  migrations: [],
  async start() {
    return { getSummary: async () => ({}) };
  },
};

export default service;
