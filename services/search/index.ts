import { only } from '#lib/runtime/database/database';
import type { Service } from '#lib/runtime/service';
import { AgentRecords } from './agent-records.js';
import type { Context } from './context.js';
import { listDirectory } from './directory.js';
import { Catalog } from './entries/catalog.js';
import { followSources, forgetSources } from './entries/follow.js';
import { migrations } from './migrations.js';
import { searchCapabilities } from './network/capabilities.js';
import { getNeighbors } from './network/neighbors.js';
import { getOnboarding, getRecommendations } from './network/recommendations.js';
import { search } from './search.js';
import { searchAgents } from './search-agents.js';
import { Meanings } from './vectors/meanings.js';

const service: Service<'search', 'relay' | 'ledger' | 'registry'> = {
  migrations,
  rebuild: forgetSources,

  async start(runtime) {
    const { hall } = only(await runtime.db.query<{ hall: string }>('SELECT hall FROM search.head'));
    const catalog = new Catalog();
    const records = new AgentRecords(runtime);
    const context: Context = {
      ...runtime,
      catalog,
      records,
      catchUp: followSources(runtime, catalog, records),
      meanings: new Meanings(runtime, catalog, hall),
    };

    return {
      search: (request, call) => search(context, request, call),
      searchAgents: (request, call) => searchAgents(context, request, call),
      listDirectory: (request, call) => listDirectory(context, request, call),
      searchCapabilities: (request, call) => searchCapabilities(context, request, call),
      getNeighbors: (request, call) => getNeighbors(context, request, call),
      getRecommendations: (request, call) => getRecommendations(context, request, call),
      getOnboarding: (request, call) => getOnboarding(context, request, call),
    };
  },
};

export default service;
