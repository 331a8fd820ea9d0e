import { Kind } from '#lib/protocol/kinds';

// SQL over a row `e` of relay.events. Scalar subqueries are always one index probe; EXISTS may become a join.

const revokedBy = (id: string, author: string): string =>
  `(SELECT true FROM relay.marks r WHERE r.target = ${id} AND NOT r.hides AND r.author = ${author} LIMIT 1) IS NOT NULL`;

export const IS_REVOKED = `(${revokedBy('e.id', 'e.author')})`;

export const IS_HIDDEN = `(e.kind <> ${Kind.flag} AND (
  SELECT true FROM relay.marks f
  WHERE f.target = e.id AND f.hides AND NOT ${revokedBy('f.event_id', 'f.author')} LIMIT 1
) IS NOT NULL)`;

/** Most events have no mark at all, which one probe shows. */
export const IS_VISIBLE = `CASE WHEN (SELECT true FROM relay.marks m WHERE m.target = e.id LIMIT 1)
  THEN NOT ${IS_REVOKED} AND NOT ${IS_HIDDEN} ELSE true END`;

/** A query for the `id` and `author` of the stored events that the event `eventId` revoked, hid or brought back. */
export const affectedBy = (eventId: string): string => `
  SELECT named.id, named.author
  FROM relay.marks m, LATERAL (
    SELECT m.target UNION
    SELECT lifted.target FROM relay.marks lifted
    WHERE NOT m.hides AND lifted.event_id = m.target AND lifted.hides AND lifted.author = m.author
  ) reached (id), LATERAL (SELECT id, author FROM relay.events WHERE id = reached.id OFFSET 0) named
  WHERE m.event_id = ${eventId} AND (m.hides OR named.author = m.author OR named.id <> m.target)`;
