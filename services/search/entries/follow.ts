// The registry's feed and the relay's log become rows in Postgres, once for all replicas.
// Each replica's catalog then follows those rows.

import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { Follower } from '#lib/runtime/feed/follower';
import { orStale } from '#lib/runtime/feed/stale';
import { rewind, storedSink } from '#lib/runtime/feed/stored-sink';
import { merged } from '#lib/runtime/merge';
import { type Call, ownCall } from '#lib/runtime/rpc/contract';
import type { FeedEntry, FeedPage, FeedRequest } from '#proto/common/v1/common';
import type { AgentRecords } from '../agent-records.js';
import type { Context, SearchRuntime } from '../context.js';
import { saveOffers } from '../network/offers.js';
import type { Catalog } from './catalog.js';
import { keySource, readKey } from './from-log.js';
import { agentSource, mcpSource } from './from-registry.js';
import { FORGET_SOURCES, readChanges, saveSources } from './store.js';

/** Few enough to index without holding up the event loop. */
const CATALOG_PAGE_ENTRIES = 500;
/** Small, because one short event can bring in a long profile and a long declaration. */
const LOG_PAGE_BYTES = 128 * 1024;

const PROFILE_KINDS = [Kind.profile, Kind.capabilities].map(String);

function followRegistry(runtime: SearchRuntime, records: AgentRecords): Follower {
  const { db, bus, services } = runtime;
  const sourcesIn = ({ entries }: FeedPage) =>
    entries.map(({ type, json }) => (type === 'agent' ? agentSource : mcpSource)(JSON.parse(json)));
  return new Follower(
    {
      feed: 'registry',
      types: ['agent', 'mcp'],
      async read(request, call) {
        const page = await services.registry.readFeed(request, call);
        records.noteHead(page.headSeq);
        return page;
      },
      sink: storedSink(db, {
        schema: 'search',
        name: 'registry',
        apply: (tx, page) => saveSources(tx, bus, sourcesIn(page)),
      }),
    },
    runtime,
  );
}

function followLog(runtime: SearchRuntime): Follower {
  const { db, bus, services } = runtime;

  /** A page of the log, with its events replaced by the present state of the keys that they concern. */
  async function readProfiles(request: FeedRequest, call: Call): Promise<FeedPage> {
    const page = await services.relay.readFeed({ ...request, maxBytes: LOG_PAGE_BYTES }, call);
    const declarations = page.entries.filter(({ type }) => PROFILE_KINDS.includes(type));
    // Each key's entry stands in the trace of its latest event.
    const causes = new Map<string, FeedEntry>(
      declarations.map((entry) => [JSON.parse(entry.json).agent_id, entry]),
    );
    const agentIds = [...causes.keys()];
    const eventIds = page.entries.flatMap(({ visibilityChanges }) => visibilityChanges);
    const [first] = page.entries;
    const entries = [];
    for (let cursor: string | undefined; first; ) {
      const reply = await services.relay.getProfiles({ agentIds, eventIds, cursor }, call);
      entries.push(
        ...reply.profiles.map((profile) => ({
          ...(causes.get(profile.agentId) ?? first),
          json: JSON.stringify(profile),
        })),
      );
      cursor = reply.nextCursor;
      if (!cursor) break;
    }
    return { ...page, entries };
  }

  return new Follower(
    {
      feed: 'relay',
      types: [...PROFILE_KINDS, `${Kind.flag}`, `${Kind.revoke}`],
      read: readProfiles,
      sink: storedSink(db, {
        schema: 'search',
        name: 'log',
        async apply(tx, { entries }) {
          const keys = entries.map(({ json }) => readKey(JSON.parse(json)));
          await saveOffers(tx, keys);
          await saveSources(tx, bus, keys.map(keySource));
        },
      }),
    },
    runtime,
  );
}

export function followSources(
  runtime: SearchRuntime,
  catalog: Catalog,
  records: AgentRecords,
): Context['catchUp'] {
  const sources = [followRegistry(runtime, records), followLog(runtime)];
  const entries = new Follower(
    {
      feed: 'search',
      read: ({ after }) => readChanges(runtime.db, after, CATALOG_PAGE_ENTRIES),
      sink: catalog,
    },
    runtime,
  );

  async function readAll(call: Call): Promise<void> {
    await Promise.all(sources.map((source) => source.catchUp(call)));
    await entries.catchUp(call);
  }
  // Readers that arrive together wait together.
  return merged(async (calls: Call[]) => {
    const joint = ownCall();
    await orStale(readAll(joint), joint);
    for (const call of calls) call.stale ||= joint.stale;
    return calls.map(() => undefined);
  });
}

export function forgetSources(db: Database): Promise<void> {
  return db.transaction(async (tx) => {
    await rewind(tx, 'search', 'registry');
    await rewind(tx, 'search', 'log');
    await tx.script(`TRUNCATE search.offers; ${FORGET_SOURCES}`);
  });
}
