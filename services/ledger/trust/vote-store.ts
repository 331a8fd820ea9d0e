import { isId, type LogEntry, taggedIds } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { votesIn } from '#lib/protocol/trust';
import type { Queries, Transaction } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';

export const VOTE_KINDS = [Kind.vote, Kind.revoke];

/** The voter and target of each vote among the events `$1`. */
const PAIRS = `(SELECT DISTINCT target, voter FROM ledger.votes WHERE event_id = ANY ($1::text[])) pair`;

const WITHDRAW = `
  DELETE FROM ledger.current_votes WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM ledger.current_votes c WHERE c.target = pair.target AND c.voter = pair.voter) FROM ${PAIRS}
  ))`;

const CHOOSE_LAST = `
  INSERT INTO ledger.current_votes SELECT last.* FROM ${PAIRS}, LATERAL (
    SELECT * FROM ledger.votes v
    WHERE v.target = pair.target AND v.voter = pair.voter
      AND (SELECT true FROM ledger.revocations r WHERE r.event_id = v.event_id AND r.author = v.voter) IS NULL
    ORDER BY seq DESC LIMIT 1
  ) last`;

const MOVE_VERSION = `UPDATE ledger.votes_version SET seq = $2 WHERE EXISTS (SELECT FROM ${PAIRS})`;

export async function applyVotes(tx: Queries, entries: LogEntry[]): Promise<void> {
  const ofKind = (kind: number) => entries.filter(({ event }) => event.kind === kind);
  const votes = ofKind(Kind.vote).flatMap(({ seq, event }) =>
    votesIn(event).map((vote) => ({ ...vote, seq, event_id: event.id })),
  );
  const revocations = ofKind(Kind.revoke).flatMap(({ event }) =>
    taggedIds(event, 'e')
      .filter(isId)
      .map((event_id) => ({ event_id, author: event.agent_id })),
  );
  const touched = [...new Set([...votes, ...revocations].map(({ event_id }) => event_id))];
  if (touched.length === 0) return;
  await Promise.all([
    insertRows(tx, 'ledger.votes', votes),
    insertRows(tx, 'ledger.revocations', revocations, 'ON CONFLICT DO NOTHING'),
    tx.query(WITHDRAW, [touched]),
    tx.query(CHOOSE_LAST, [touched]),
    tx.query(MOVE_VERSION, [touched, entries.at(-1)?.seq]),
  ]);
}

export const forgetVotes = (tx: Transaction): Promise<void> =>
  tx.script(
    'TRUNCATE ledger.votes, ledger.revocations, ledger.current_votes; UPDATE ledger.votes_version SET seq = 0',
  );
