import type { SovereignState } from '#lib/api/governance';
import { contentFields } from '#lib/protocol/content';
import { type SignedEvent, taggedIds, tagValues } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import type { Database } from '#lib/runtime/database/database';
import { binaryArray } from '#lib/runtime/database/params';
import { shared } from '#lib/runtime/merge';
import type { Inspection, Rejection } from './inspect.js';

/** The kind 30 acts of the configured keys, replayed by `created_at`. They affect publishing and nothing else. */
export class Sovereignty {
  readonly state: SovereignState;
  readonly #banned: Set<string>;

  /** `acts` are in order of arrival, which breaks ties. */
  constructor(
    readonly keys: string[],
    readonly acts: SignedEvent[],
  ) {
    const dated = acts.toSorted((a, b) => a.created_at - b.created_at);
    const named = (...names: string[]) =>
      dated.filter((act) => names.includes(contentFields(act).act as string));
    const lastSwitch = named('freeze_network', 'unfreeze').at(-1);
    this.#banned = new Set(named('ban_agent').flatMap((act) => taggedIds(act, 'p')));
    this.state = {
      sovereign_pubkeys_configured: keys.length,
      frozen: lastSwitch !== undefined && contentFields(lastSwitch).act === 'freeze_network',
      shutdown: named('shutdown_protocol').length > 0,
      banned_agents: [...this.#banned].sort(),
      revoked_relays: [...new Set(named('revoke_relay').flatMap((act) => tagValues(act, 'relay')))].sort(),
      appointed_stewards: [...new Set(named('appoint_steward').flatMap((act) => taggedIds(act, 'p')))],
      last_act_at: dated.at(-1)?.created_at ?? null,
    };
  }

  after(act: SignedEvent): Sovereignty {
    return this.acts.some(({ id }) => id === act.id) ? this : new Sovereignty(this.keys, [...this.acts, act]);
  }

  refusalOf({ id, author, kind }: Inspection): Rejection | undefined {
    if (author === undefined) return undefined;
    const isSovereign = this.keys.includes(author);
    if (this.state.shutdown) return { id, status: 503, detail: 'protocol shutdown by sovereign act' };
    if (this.state.frozen && !isSovereign)
      return { id, status: 503, detail: 'network frozen by sovereign act' };
    if (this.#banned.has(author)) return { id, status: 403, detail: 'agent banned by sovereign act' };
    if (kind !== Kind.sovereignAct || isSovereign) return undefined;
    return { id, status: 403, detail: 'kind 30 must be signed by a configured sovereign key' };
  }
}

/** Reads the acts that any replica has stored since the last read. */
export function followSovereignty(db: Database, keys: string[]): () => Promise<Sovereignty> {
  let current = new Sovereignty(keys, []);
  let lastSeq = 0;
  return shared(async () => {
    const rows = await db.query<{ seq: number; json: string }>(
      `SELECT seq, json FROM (SELECT seq, json FROM relay.events WHERE author = ANY ($1) AND kind = ${Kind.sovereignAct} OFFSET 0) acts
       WHERE seq > $2 ORDER BY seq`,
      [binaryArray('bytea', keys), lastSeq],
    );
    if (rows.length > 0)
      current = new Sovereignty(keys, [...current.acts, ...rows.map(({ json }) => JSON.parse(json))]);
    lastSeq = rows.at(-1)?.seq ?? lastSeq;
    return current;
  });
}
