import type { FeedHead, FeedPage, FeedRequest } from '#proto/common/v1/common';
import { MAX_MESSAGE_BYTES } from '../bounds.js';
import type { Queries } from '../database/database.js';
import { fitting, type Measured, withinBytes } from '../database/within-bytes.js';

const MAX_ENTRIES = 2000;
/** How far one page looks for entries of the wanted types. */
const MAX_SCAN = 20_000;

interface EntryRow {
  seq: number;
  time: number;
  type: string;
  json: string;
  visibility_changes: string[] | null;
  traceparent: string | null;
}

/** One page of a feed. `entries` is a query with the columns of EntryRow, which can be read in `seq` order. */
export async function readFeedPage(
  db: Queries,
  entries: string,
  head: FeedHead,
  { after, types, maxBytes = MAX_MESSAGE_BYTES }: FeedRequest,
): Promise<FeedPage> {
  const ends = { headSeq: head.seq, headTime: head.time };
  if (after >= head.seq) return { entries: [], through: after, ...ends };

  const scanned = Math.min(head.seq, after + MAX_SCAN);
  const rows = await db.query<Measured<EntryRow>>(
    withinBytes(
      `SELECT * FROM (${entries}) feed WHERE seq > $1 AND seq <= $2 AND ($3::text[] = '{}' OR type = ANY ($3))
       ORDER BY seq LIMIT $5`,
      'seq, time, type, visibility_changes, traceparent',
      'seq',
      '$4',
    ),
    [after, scanned, types, Math.min(maxBytes, MAX_MESSAGE_BYTES), entryLimit(maxBytes) + 1],
  );
  const kept = fitting<EntryRow>(rows).slice(0, entryLimit(maxBytes));
  const firstLeftOut = rows[kept.length];
  return {
    entries: kept.map(({ seq, time, type, json, visibility_changes, traceparent }) => ({
      seq,
      time,
      type,
      json,
      visibilityChanges: visibility_changes ?? [],
      traceparent: traceparent ?? undefined,
    })),
    through: firstLeftOut ? firstLeftOut.seq - 1 : scanned,
    ...ends,
  };
}

// A small page need not measure thousands of rows that cannot fit in it.
const entryLimit = (maxBytes: number): number => Math.min(MAX_ENTRIES, Math.ceil(maxBytes / 500) || 1);
