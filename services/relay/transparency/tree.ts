import type { Proof } from '#lib/api/transparency';
import { type Receipt, signCheckpoint, toBase64 } from '#lib/protocol/checkpoint';
import { consistencyPath, inclusionPath, leafHash, type Range } from '#lib/protocol/merkle';
import { type Database, only } from '#lib/runtime/database/database';
import { hexBytes } from '#lib/runtime/database/params';
import { document } from '#lib/runtime/document';
import { Follower } from '#lib/runtime/feed/follower';
import { rewind, storedSink } from '#lib/runtime/feed/stored-sink';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, FeedPage, FeedRequest, Ref, Text } from '#proto/common/v1/common';
import type { ProveConsistencyRequest, ProveInclusionRequest } from '#proto/relay/v1/log';
import type { Context } from '../context.js';
import { appendHashes, hashesOf } from './tiles.js';

const CURSOR = 'tree';
const REST_MS = 1000;

/** Few enough to hash without holding up the event loop. */
const PAGE_LEAVES = 1024;

/** A page of the log. A leaf needs only the event's id, so that stands in for its JSON. */
async function readLeaves({ db, head }: Context, { after }: FeedRequest): Promise<FeedPage> {
  const { seq: headSeq, time: headTime } = await head();
  const rows = await db.query<{ seq: number; time: number; id: string }>(
    `SELECT seq, received_at AS time, encode(id, 'hex') AS id FROM relay.events WHERE seq > $1 AND seq <= $2 ORDER BY seq`,
    [after, Math.min(headSeq, after + PAGE_LEAVES)],
  );
  const entries = rows.map(({ seq, time, id }) => ({ seq, time, type: '', json: id, visibilityChanges: [] }));
  return { entries, through: rows.at(-1)?.seq ?? after, headSeq, headTime };
}

/** The log's Merkle tree. A follower builds it, so publishing never waits for it. */
export class TransparencyTree {
  readonly #context: Context;
  readonly #follower: Follower;
  readonly #size: () => Promise<number | undefined>;
  #signed: { size: number; note: string } | undefined;

  constructor(context: Context) {
    const sink = storedSink(context.db, {
      schema: 'relay',
      name: CURSOR,
      apply(tx, { entries, through }) {
        const leaves = entries.map(({ seq, time, json }) => leafHash({ seq, receivedAt: time, id: json }));
        return appendHashes(tx, 0, through - leaves.length, leaves);
      },
    });
    const read = (request: FeedRequest) => readLeaves(context, request);
    this.#follower = new Follower({ feed: 'relay', read, sink, restMs: REST_MS }, context);
    this.#context = context;
    this.#size = sink.position;
  }

  async checkpoint(call: Call): Promise<Text> {
    return { text: await this.#sign(await this.#sizeOfAtLeast(0, call)) };
  }

  async receipt({ id }: Ref, call: Call): Promise<Document> {
    const [place] = await this.#context.db.query<{ seq: number; received_at: number }>(
      'SELECT seq, received_at FROM relay.events WHERE id = $1',
      [hexBytes(id)],
    );
    if (!place) throw new Refusal(404, 'event not found');
    const size = await this.#sizeOfAtLeast(place.seq, call);
    const [proof, checkpoint] = await Promise.all([
      this.#prove(inclusionPath(place.seq - 1, size)),
      this.#sign(size),
    ]);
    return document<Receipt>({ id, ...place, proof, checkpoint });
  }

  async inclusion({ seq, size }: ProveInclusionRequest, call: Call): Promise<Document> {
    if (seq > size) throw new Refusal(400, 'seq must be at most size');
    await this.#sizeOfAtLeast(size, call);
    return document<Proof>({ proof: await this.#prove(inclusionPath(seq - 1, size)) });
  }

  async consistency({ from, to }: ProveConsistencyRequest, call: Call): Promise<Document> {
    if (from > to) throw new Refusal(400, 'from must be at most to');
    await this.#sizeOfAtLeast(to, call);
    return document<Proof>({ proof: await this.#prove(consistencyPath(from, to)) });
  }

  async #sizeOfAtLeast(needed: number, call: Call): Promise<number> {
    await this.#follower.catchUp(call);
    // A checkpoint of a tree that is behind would look like a log that has shrunk.
    if (call.stale) throw unavailable('the Merkle tree is catching up');
    const size = (await this.#size()) ?? 0;
    if (size < needed) throw new Refusal(400, `the log has only ${size} entries`);
    return size;
  }

  async #prove(path: Range[]): Promise<string[]> {
    return (await hashesOf(this.#context.db, path)).map(toBase64);
  }

  async #sign(size: number): Promise<string> {
    if (this.#signed?.size === size) return this.#signed.note;
    const { db, operator, treasury } = this.#context;
    const note = signCheckpoint({ size, root: only(await hashesOf(db, [[0, size]])) }, operator, treasury);
    this.#signed = { size, note };
    return note;
  }
}

export function forgetTree(db: Database): Promise<void> {
  return db.transaction(async (tx) => {
    await rewind(tx, 'relay', CURSOR);
    await tx.script('TRUNCATE relay.tiles');
  });
}
