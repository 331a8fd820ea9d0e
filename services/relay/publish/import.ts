// An import into an empty log replays history: each event keeps its time, and the log's clock follows them, so
// that old tasks settle as they did. Until it finishes, the clock ignores the present and publishing waits.

import { only } from '#lib/runtime/database/database';
import { binaryArray } from '#lib/runtime/database/params';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Empty } from '#proto/common/v1/common';
import type { Context } from '../context.js';
import { isCandidate } from './admit.js';
import type { Inspection } from './inspect.js';

export const beginImport = ({ db }: Context): Promise<unknown> =>
  db.query('UPDATE relay.head SET is_importing = true, clock = 0 WHERE seq = 0');

export async function finishImport({ db }: Context, _request: Empty, call: Call): Promise<Empty> {
  authorise(call, 'admin');
  await db.query('UPDATE relay.head SET is_importing = false');
  return {};
}

/** An event of an exported log must be at its `seq` and time already, or be the next to be stored. */
export async function checkPlaces({ db }: Context, batch: Inspection[]): Promise<Inspection[]> {
  const placed = batch.filter(isCandidate).filter(({ seq }) => seq !== undefined);
  if (placed.length === 0) return batch;
  const [heads, stored] = await Promise.all([
    db.query<{ seq: number; clock: number; is_importing: boolean }>(
      'SELECT seq, clock, is_importing FROM relay.head',
    ),
    db.query<{ id: string; seq: number; received_at: number }>(
      `SELECT encode(id, 'hex') AS id, seq, received_at FROM relay.events e WHERE e.id = ANY ($1)`,
      [
        binaryArray(
          'bytea',
          placed.map(({ id }) => id),
        ),
      ],
    ),
  ]);
  const head = only(heads);
  const places = new Map(stored.map(({ id, seq, received_at }) => [id, `${seq} ${received_at}`]));

  return batch.map((event) => {
    if (!isCandidate(event) || event.seq === undefined) return event;
    const place = `${event.seq} ${event.importedAt}`;
    const isNext = head.is_importing && event.seq === head.seq + 1 && event.importedAt >= head.clock;
    if (isNext && !places.has(event.id)) {
      places.set(event.id, place);
      Object.assign(head, { seq: event.seq, clock: event.importedAt });
    }
    if (places.get(event.id) === place) return event;
    const detail = head.is_importing
      ? `seq ${event.seq} does not continue the log, which ends at seq ${head.seq}, received at ${head.clock}`
      : 'an exported log can only be restored into an empty hall';
    return { id: event.id, status: 409, detail };
  });
}
