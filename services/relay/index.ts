import { shared } from '#lib/runtime/merge';
import type { Service } from '#lib/runtime/service';
import { getAgentHealth, pruneBeats } from './beats.js';
import type { Context } from './context.js';
import { claimLog, readHead } from './head.js';
import { migrations } from './migrations.js';
import { dryRun } from './publish/dry-run.js';
import { Publisher } from './publish/publisher.js';
import { countAgents, getAgent, listAgents } from './read/agents.js';
import { getCopresence } from './read/copresence.js';
import { getEvent, getHistory, listEvents } from './read/events.js';
import { getLogInfo, readFeed } from './read/feed.js';
import { getProfiles } from './read/profiles.js';
import { getThread } from './read/thread.js';
import { getStats, listCapabilities, listRooms } from './read/totals.js';

const PRUNE_INTERVAL_MS = 600_000;

const relay: Service<'relay'> = {
  migrations,

  async start(runtime) {
    const { db, settings, lifetime } = runtime;
    const context: Context = {
      ...runtime,
      ...(await claimLog(db, settings)),
      head: shared(() => readHead(db)),
    };
    const publisher = new Publisher(context);
    lifetime.every(PRUNE_INTERVAL_MS, 'pruning beats', () => pruneBeats(db));

    return {
      publish: (request, call) => publisher.one(request, call),
      publishBatch: (request, call) => publisher.batch(request, call),
      dryRun,
      listEvents: (request) => listEvents(context, request),
      getEvent: (request) => getEvent(context, request),
      getHistory: (request) => getHistory(context, request),
      getThread: (request) => getThread(context, request),
      listAgents: (request) => listAgents(context, request),
      countAgents: (request) => countAgents(context, request),
      getProfiles: (request) => getProfiles(context, request),
      getCopresence: (request) => getCopresence(context, request),
      getAgent: (request) => getAgent(context, request),
      getAgentHealth: (request) => getAgentHealth(context, request),
      listRooms: (request) => listRooms(context, request),
      listCapabilities: (request) => listCapabilities(context, request),
      getStats: () => getStats(context),
      getLogInfo: () => getLogInfo(context),
      readFeed: (request) => readFeed(context, request),
    };
  },
};

export default relay;
