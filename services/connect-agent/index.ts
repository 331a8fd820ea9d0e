import type { Service } from '#lib/runtime/service';

const service: Service<'connect-agent', 'registry' | 'search'> = {
  migrations: [],
  async start() {
    return {};
  },
};

export default service;
