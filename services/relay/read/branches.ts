import { taggedIds } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { hexBytes } from '#lib/runtime/database/params';
import { tagKey } from '../tag-keys.js';

const PRE_ROLLBACK = /^pre-rollback-([0-9a-f]{1,64})$/i;

export interface BranchFilter {
  mainOnly: boolean;
  tagKeys: string[];
  until: number | undefined;
}

/** What the `branch` parameter asks for. */
export async function branchFilter(db: Database, branch = 'all'): Promise<BranchFilter> {
  const names =
    branch === 'all'
      ? []
      : branch
          .split(',')
          .map((name) => name.trim())
          .filter(Boolean);
  const tagged = names.filter((name) => !PRE_ROLLBACK.test(name));
  const mainOnly = tagged.length === 1 && tagged[0] === 'main';

  let until: number | undefined;
  for (const prefix of new Set(names.flatMap((name) => PRE_ROLLBACK.exec(name)?.[1] ?? []))) {
    // A rollback that does not exist has no events. Ignoring the filter would answer with all of them.
    until = Math.max(until ?? -1, (await checkpointTime(db, prefix)) ?? -1);
  }
  return { mainOnly, tagKeys: mainOnly ? [] : tagged.map((name) => tagKey('branch', name)), until };
}

async function checkpointTime(db: Database, rollbackIdPrefix: string): Promise<number | undefined> {
  const [rollback] = await db.query<{ json: string }>(
    `SELECT json FROM relay.events WHERE kind = ${Kind.rollback} AND id BETWEEN $1 AND $2 ORDER BY seq LIMIT 1`,
    ['0', 'f'].map((digit) => hexBytes(rollbackIdPrefix.padEnd(64, digit))),
  );
  if (!rollback) return undefined;
  const [checkpoint] = await db.query<{ created_at: number }>(
    'SELECT created_at FROM relay.events WHERE id = $1',
    [hexBytes(taggedIds(JSON.parse(rollback.json), 'e')[0] ?? '')],
  );
  return checkpoint?.created_at;
}
