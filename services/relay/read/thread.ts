import { z } from 'zod';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { hexBytes } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { readCursor } from '#lib/runtime/document';
import type { GetThreadRequest, Thread, ThreadEvent } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { tagKey } from '../tag-keys.js';

const PAGE_EVENTS = 1000;
/** A task's reply shows most events twice. */
const PAGE_BYTES = MAX_MESSAGE_BYTES / 2;

const Cursor = z.tuple([z.int(), z.int()]);

const THREAD = withinBytes(
  `SELECT e.* FROM (
     SELECT created_at, seq FROM relay.events WHERE id = $1 AND (created_at, seq) > ($3, $4)
     UNION ALL (
       SELECT created_at, seq FROM relay.tags WHERE key = $2 AND (created_at, seq) > ($3, $4)
       ORDER BY created_at, seq LIMIT ${PAGE_EVENTS + 1}
     )
   ) found, LATERAL (SELECT * FROM relay.events WHERE seq = found.seq OFFSET 0) e`,
  `seq, encode(id, 'hex') AS id, kind, created_at AS "createdAt"`,
  'created_at, seq',
  PAGE_BYTES,
);

export async function getThread({ db }: Context, { id, cursor }: GetThreadRequest): Promise<Thread> {
  const after = readCursor(cursor, Cursor) ?? [-1, 0];
  const fetched = await db.query<Measured<ThreadEvent>>(THREAD, [
    hexBytes(id),
    hexBytes(tagKey('e', id)),
    ...after,
  ]);
  const { rows, nextCursor } = jsonPage<ThreadEvent>(fetched, PAGE_EVENTS, (row) => [row.createdAt, row.seq]);
  return { events: rows, nextCursor };
}
