import { LRUCache } from 'lru-cache';
import type { Checkpoints, Phase, Relays, Rollbacks, Schemas, SovereignState } from '#lib/api/governance';
import { asList, contentFields, payloadOf } from '#lib/protocol/content';
import { taggedIds, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { only } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { document } from '#lib/runtime/document';
import { cosignersOf } from '#lib/runtime/signatures';
import type { Document, PageRequest } from '#proto/common/v1/common';
import type { BranchCounts, CountBranchesRequest } from '#proto/relay/v1/community';
import type { Context } from '../context.js';
import { Sovereignty } from '../publish/sovereignty.js';
import { latestEvents, visibleEvents } from '../read/select-events.js';
import { tagTotals } from '../read/totals.js';
import { tagKey } from '../tag-keys.js';

export async function listRelays({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await latestEvents(db, Kind.relay, undefined, request);
  const relays = rows.map((event) => {
    const { url = null, preferred_branch = null, served_branches } = payloadOf(event);
    const announced = { url, preferred_branch, served_branches: asList(served_branches) };
    return {
      operator_agent_id: event.agent_id,
      ...announced,
      last_seen: event.created_at,
      announce_event_id: event.id,
    };
  });
  return document<Relays>({ relays, count: relays.length }, nextCursor);
}

export async function listCheckpoints({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await visibleEvents(db, { kinds: [Kind.checkpoint] }, request);
  const checkpoints = rows.map((event) => {
    const { checkpoint_id = null, state_hash = null, event_count = null, as_of = null } = payloadOf(event);
    const cosigners = cosignersOf(event);
    const { id: event_id, agent_id: publisher, created_at } = event;
    return {
      event_id,
      publisher,
      checkpoint_id,
      state_hash,
      event_count,
      as_of,
      cosigner_count: cosigners.length,
      cosigners,
      created_at,
    };
  });
  return document<Checkpoints>({ checkpoints, count: checkpoints.length }, nextCursor);
}

export async function listRollbacks({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await visibleEvents(db, { kinds: [Kind.rollback] }, request);
  const proposals = rows.map((event) => {
    const { target_checkpoint = null, reason = null, affected_event_ids_sample } = payloadOf(event);
    return {
      event_id: event.id,
      proposer: event.agent_id,
      target_checkpoint_event_id: taggedIds(event, 'e')[0] ?? '',
      target_checkpoint,
      reason,
      affected_event_ids_sample: asList(affected_event_ids_sample),
      created_at: event.created_at,
    };
  });
  return document<Rollbacks>({ rollback_proposals: proposals, count: proposals.length }, nextCursor);
}

const SCHEMA_ORIGINS = `
  SELECT (SELECT count(*) FROM relay.schema_publishers WHERE key = used) AS unique_publishers,
    encode(pip.id, 'hex') AS introduced_by_pip, encode(pip.author, 'hex') AS pip_proposer
  FROM unnest($1::bytea[], $2::bytea[]) WITH ORDINALITY AS given (used, proposed, position) LEFT JOIN LATERAL (
    SELECT id, author FROM relay.events
    WHERE seq = (SELECT seq FROM relay.tags WHERE key = proposed ORDER BY created_at, seq LIMIT 1) OFFSET 0
  ) pip ON true ORDER BY position`;

export async function listSchemas({ db }: Context, request: PageRequest): Promise<Document> {
  const { rows, nextCursor } = await tagTotals(db, 'schema', request);
  const keys = (['schema', 'proposedSchema'] as const).map((tag) =>
    binaryArray(
      'bytea',
      rows.map(({ name }) => tagKey(tag, name)),
    ),
  );
  type Origin = Pick<Schemas['schemas'][number], 'unique_publishers' | 'introduced_by_pip' | 'pip_proposer'>;
  const origins = await db.query<Origin>(SCHEMA_ORIGINS, keys);
  const schemas = rows.map(({ name, events, first_at, last_at }, index) => ({
    schema: name,
    event_count: events,
    first_seen: first_at,
    last_seen: last_at,
    ...(origins[index] as Origin),
  }));
  return document<Schemas>({ schemas: schemas.sort((a, b) => b.event_count - a.event_count) }, nextCursor);
}

/** Counting up to a checkpoint walks an index of the log, so each count is kept for a minute. */
export function branchCounter({ db }: Context): (request: CountBranchesRequest) => Promise<BranchCounts> {
  const upToCheckpoint = new LRUCache<string, number>({
    max: 1000,
    ttl: 60_000,
    async fetchMethod(id) {
      const sql =
        'SELECT count(*) FROM relay.events WHERE created_at <= (SELECT created_at FROM relay.events WHERE id = $1)';
      return only(await db.query<{ count: number }>(sql, [hexBytes(id)])).count;
    },
  });

  return async ({ checkpointIds, forks = { limit: 0 } }) => {
    const [totals, { rows, nextCursor }, counts] = await Promise.all([
      db.query<{ all: number; main: number }>(
        'SELECT seq AS all, seq - off_main_count AS main FROM relay.head',
      ),
      tagTotals(db, 'branch', forks),
      Promise.all(checkpointIds.map((id) => upToCheckpoint.forceFetch(id))),
    ]);
    const named = rows.filter(({ name }) => name !== 'main' && !name.startsWith('pre-rollback-'));
    return { ...only(totals), upToCheckpoint: counts, forks: named, nextCursor };
  };
}

export async function getPhase({ db, settings }: Context): Promise<Document> {
  const rows = await db.query<{ json: string }>(
    `SELECT json FROM relay.events WHERE author = ANY ($1) AND kind = ${Kind.selfDestruct} ORDER BY created_at DESC, seq DESC`,
    [binaryArray('bytea', settings.ANP2_SEED_MULTISIG_PUBKEYS)],
  );
  const end = rows
    .map(({ json }) => JSON.parse(json))
    .map((event) => ({ id: event.id, at: Number(contentFields(event).effective_at) }))
    .find(({ at }) => at > 0 && at <= unixNow());
  return document<Phase>({
    phase: end ? '3+' : '0/1',
    seed_multisig_active: !end,
    destruction_event_id: end?.id ?? null,
    effective_at: end?.at ?? null,
  });
}

export async function getSovereignState({ sovereignty }: Context): Promise<Document> {
  return document<SovereignState>(((await sovereignty?.()) ?? new Sovereignty([], [])).state);
}
