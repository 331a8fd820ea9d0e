import { shared } from '#lib/runtime/merge';
import { type Service, withContext } from '#lib/runtime/service';
import { findHealthy, getAgentHealth, pruneBeats } from './beats.js';
import { donationChecker } from './community/donations.js';
import {
  branchCounter,
  getPhase,
  getSovereignState,
  listCheckpoints,
  listRelays,
  listRollbacks,
  listSchemas,
} from './community/governance.js';
import { hide, listEventFlags, listFlags, unhide } from './community/moderation.js';
import { appoint, getAnnouncement, listAppointments, setAnnouncement } from './community/operator.js';
import { listBeacons, listCitations, listDms, listSubscriptions } from './community/social.js';
import type { Context } from './context.js';
import { claimLog, readHead } from './head.js';
import { migrations } from './migrations.js';
import { appender } from './publish/append.js';
import { defineAppend } from './publish/append-sql.js';
import { dryRun } from './publish/dry-run.js';
import { finishImport } from './publish/import.js';
import { Publisher } from './publish/publisher.js';
import { followSovereignty } from './publish/sovereignty.js';
import { countAgents, getAgent, listAgents } from './read/agents.js';
import { getCopresence } from './read/copresence.js';
import { findVisible, getEvent, getHistory, listEvents } from './read/events.js';
import { getLogInfo, readFeed } from './read/feed.js';
import { getProfiles } from './read/profiles.js';
import { getThread } from './read/thread.js';
import { getStats, listCapabilities, listRooms } from './read/totals.js';
import { forgetTree, TransparencyTree } from './transparency/tree.js';

const PRUNE_INTERVAL_MS = 600_000;

const EVENTS = {
  listEvents,
  getEvent,
  findVisible,
  getHistory,
  getThread,
  getLogInfo,
  readFeed,
  finishImport,
};
const AGENTS = { listAgents, countAgents, getAgent, getProfiles, getAgentHealth, findHealthy, getCopresence };
const VIEWS = {
  listRooms,
  listCapabilities,
  getStats,
  listDms,
  listCitations,
  listBeacons,
  listSubscriptions,
};
const GOVERNANCE = { listRelays, listCheckpoints, listRollbacks, listSchemas, getPhase, getSovereignState };
const MODERATION = { appoint, listAppointments, listEventFlags, listFlags, hide, unhide };
const ANNOUNCEMENT = { getAnnouncement, setAnnouncement };

const relay: Service<'relay'> = {
  migrations,
  rebuild: forgetTree,

  async start(runtime) {
    const { db, settings, lifetime } = runtime;
    const identity = await claimLog(db, settings);
    await defineAppend(db);
    const sovereigns = settings.ANP2_SOVEREIGN_PUBKEYS;
    const context: Context = {
      ...runtime,
      ...identity,
      head: shared(() => readHead(db)),
      append: appender(runtime, identity.operator.agentId),
      sovereignty: sovereigns.length > 0 ? followSovereignty(db, sovereigns) : undefined,
    };
    const publisher = new Publisher(context);
    const tree = new TransparencyTree(context);
    lifetime.every(PRUNE_INTERVAL_MS, 'pruning beats', () => pruneBeats(db));

    return {
      ...withContext(context, {
        ...EVENTS,
        ...AGENTS,
        ...VIEWS,
        ...GOVERNANCE,
        ...MODERATION,
        ...ANNOUNCEMENT,
      }),
      publish: (request, call) => publisher.one(request, call),
      publishBatch: (request, call) => publisher.batch(request, call),
      importEvents: (request, call) => publisher.import(request, call),
      dryRun,
      getCheckpoint: (_request, call) => tree.checkpoint(call),
      getReceipt: (request, call) => tree.receipt(request, call),
      proveInclusion: (request, call) => tree.inclusion(request, call),
      proveConsistency: (request, call) => tree.consistency(request, call),
      verifyDonation: donationChecker(context),
      countBranches: branchCounter(context),
    };
  },
};

export default relay;
