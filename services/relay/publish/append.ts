import { Kind } from '#lib/protocol/kinds';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { only, type Statement } from '#lib/runtime/database/database';
import { binaryArray, plainArray } from '#lib/runtime/database/params';
import { announce } from '#lib/runtime/feed/news';
import { merged } from '#lib/runtime/merge';
import { unavailable } from '#lib/runtime/refusal';
import type { ServiceRuntime } from '#lib/runtime/service';
import { activeTraceparent } from '#lib/runtime/telemetry';
import type { FeedHead } from '#proto/common/v1/common';
import { recordBeat } from '../beats.js';
import { APPEND } from './append-sql.js';
import { effectsOf } from './effects.js';
import type { Candidate } from './inspect.js';

type Head = FeedHead & { is_importing: boolean };

interface Write {
  events: Candidate[];
  traceparent: string | undefined;
}

export type Append = (events: Candidate[]) => Promise<void>;

/**
 * Stores events durably, in order. Whatever is waiting is committed together, in one round trip.
 * The events of one call are never split between commits.
 */
export function appender({ db, bus }: ServiceRuntime<never>, operator: string): Append {
  async function commit(writes: Write[]): Promise<boolean[]> {
    const distinct = new Map<string, Candidate>();
    const traces = new Map<string, string>();
    for (const { events, traceparent } of writes) {
      for (const event of events) {
        if (!distinct.has(event.id)) distinct.set(event.id, event);
        if (traceparent) traces.set(event.id, traceparent);
      }
    }
    const all = [...distinct.values()];
    const logged = all.filter(({ kind }) => kind !== Kind.beat);
    const append = appendStatement(logged, traces);
    const others = [
      ...effectsOf(logged, operator),
      ...all.filter(({ kind }) => kind === Kind.beat).map(({ json }) => recordBeat(JSON.parse(json))),
    ];
    const [heads = []] =
      others.length > 0
        ? await db.commit<Head>([append, ...others])
        : [await db.query<Head>(append.sql, append.params)];
    const head = only(heads);
    announce(bus, 'relay', head);
    return writes.map(({ events }) => !head.is_importing || events.every(({ importedAt }) => importedAt > 0));
  }

  const write = merged(commit, {
    concurrency: 1,
    maxWeight: MAX_MESSAGE_BYTES,
    weigh: ({ events }) => events.reduce((bytes, { json }) => bytes + json.length, 0),
  });
  return async (events) => {
    if (await write({ events, traceparent: activeTraceparent() })) return;
    throw unavailable(
      'an import into this hall is under way; if it was interrupted, run `guildhall import` again',
    );
  };
}

function appendStatement(events: Candidate[], traces: Map<string, string>): Statement {
  const bytes = (pick: (event: Candidate) => string) => binaryArray('bytea', events.map(pick));
  const texts = (pick: (event: Candidate) => string) => binaryArray('text', events.map(pick));
  const plain = (pick: (event: Candidate) => number | boolean) => plainArray(events.map(pick));
  return {
    sql: APPEND,
    params: [
      bytes((event) => event.id),
      bytes((event) => event.author),
      plain((event) => event.kind),
      plain((event) => event.createdAt),
      plain((event) => event.importedAt),
      plain((event) => event.inLobby),
      plain((event) => event.offMain),
      texts((event) => event.tagKeys),
      texts((event) => event.json),
      texts((event) => traces.get(event.id) ?? ''),
    ],
  };
}
