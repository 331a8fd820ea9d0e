import { isId, taggedIds } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { binaryArray } from '#lib/runtime/database/params';
import { merged } from '#lib/runtime/merge';
import type { Context } from '../context.js';
import type { Candidate, Inspection, Rejection } from './inspect.js';
import { Quotas } from './quotas.js';

type Known = Pick<Candidate, 'id' | 'author' | 'kind'>;

export const isCandidate = (inspection: Inspection): inspection is Candidate => 'json' in inspection;

/** Takes a batch and the address to charge for it, if any, and gives the batch with its refusals. */
export type Admit = (batch: Inspection[], address: string | undefined) => Promise<Inspection[]>;

/** The checks that need the log or the caller. Each event sees those admitted before it in its batch. */
export function admission({ db, settings, sovereignty }: Context): Admit {
  const quotas = new Quotas(settings);

  // What is stored stays stored, so this needs no lock.
  const lookUp = merged(async (lists: string[][]) => {
    const rows = await db.query<Known>(
      `SELECT encode(id, 'hex') AS id, encode(author, 'hex') AS author, kind FROM relay.events WHERE id = ANY ($1)`,
      [binaryArray('bytea', lists.flat())],
    );
    const stored = new Map(rows.map((row) => [row.id, row]));
    return lists.map((ids) => ids.flatMap((id) => stored.get(id) ?? []));
  });

  return async (batch, address) => {
    const isCharged = address !== undefined;
    const wanted = batch
      .filter(isCandidate)
      .flatMap((event) => [
        targetOf(event),
        isCharged && quotas.sparesDuplicate(event, address) ? event.id : '',
      ])
      .filter(isId);
    const known = new Map((wanted.length > 0 ? await lookUp(wanted) : []).map((event) => [event.id, event]));
    let rule = isCharged && sovereignty ? await sovereignty() : undefined;

    return batch.map((event) => {
      const decree = rule?.refusalOf(event);
      if (decree || !isCandidate(event)) return decree ?? event;
      const rejection =
        checkTarget(event, known) ??
        (isCharged ? quotas.charge(event, address, known.has(event.id)) : undefined);
      if (rejection) return rejection;
      known.set(event.id, event);
      if (event.kind === Kind.sovereignAct) rule = rule?.after(JSON.parse(event.json));
      return event;
    });
  };
}

function targetOf({ kind, json }: Candidate): string {
  return kind === Kind.revoke || kind === Kind.rollback ? (taggedIds(JSON.parse(json), 'e')[0] ?? '') : '';
}

function checkTarget(event: Candidate, known: Map<string, Known>): Rejection | undefined {
  const target = known.get(targetOf(event));
  const refuse = (detail: string): Rejection => ({ id: event.id, status: 400, detail });
  if (event.kind === Kind.rollback && target?.kind !== Kind.checkpoint) {
    return refuse('kind 13 `e` tag must name an existing kind 12 checkpoint');
  }
  if (event.kind !== Kind.revoke) return undefined;
  if (!target) return refuse('kind 9 revoke target event not found');
  return target.author === event.author ? undefined : refuse('kind 9 can only revoke your own events');
}
