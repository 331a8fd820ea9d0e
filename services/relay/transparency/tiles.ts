// The Merkle tree is stored in tiles. A tile of level L holds up to 256 hashes, each of a complete subtree of
// 256^L leaves. That is one row for every 256 events, and any node can be computed from one tile.

import { HASH_BYTES, joinSubtrees, type Range, rootOf, subtreesOf } from '#lib/protocol/merkle';
import type { Queries } from '#lib/runtime/database/database';
import { unavailable } from '#lib/runtime/refusal';

const WIDTH = 256;
const WIDTH_BITS = 8;

const split = (hashes: Buffer): Buffer[] =>
  Array.from({ length: hashes.length / HASH_BYTES }, (_, index) =>
    hashes.subarray(index * HASH_BYTES, (index + 1) * HASH_BYTES),
  );

/** Appends hashes to a level that holds `count`, and carries each tile that fills up to the level above. */
export async function appendHashes(
  tx: Queries,
  level: number,
  count: number,
  hashes: Uint8Array[],
): Promise<void> {
  const firstTile = Math.floor(count / WIDTH);
  const writes: Promise<{ hashes: Buffer | null }[]>[] = [];
  for (let index = firstTile; index * WIDTH < count + hashes.length && hashes.length > 0; index++) {
    const added = Buffer.concat(
      hashes.slice(Math.max(0, index * WIDTH - count), (index + 1) * WIDTH - count),
    );
    writes.push(
      tx.query(
        `INSERT INTO relay.tiles VALUES ($1, $2, $3) ON CONFLICT (level, index) DO UPDATE SET hashes = tiles.hashes || $3
         RETURNING CASE WHEN octet_length(hashes) = ${WIDTH * HASH_BYTES} THEN hashes END AS hashes`,
        [level, index, added],
      ),
    );
  }
  const filled = (await Promise.all(writes))
    .flat()
    .flatMap((tile) => (tile.hashes ? [rootOf(split(tile.hashes))] : []));
  if (filled.length > 0) await appendHashes(tx, level + 1, firstTile, filled);
}

/** Where the hashes under a complete subtree are: `count` of them, from `first`, in one tile. */
function locate([start, end]: Range) {
  const level = Math.floor(Math.round(Math.log2(end - start)) / WIDTH_BITS);
  const position = start / WIDTH ** level;
  return {
    level,
    index: Math.floor(position / WIDTH),
    first: position % WIDTH,
    count: (end - start) / WIDTH ** level,
  };
}

/** The hash of each of these nodes of the tree. */
export async function hashesOf(db: Queries, nodes: Range[]): Promise<Uint8Array[]> {
  const subtrees = nodes.map((node) => subtreesOf(node).map(locate));
  const wanted = subtrees.flat();
  const rows = await db.query<{ level: number; index: number; hashes: Buffer }>(
    `SELECT tile.* FROM (SELECT DISTINCT * FROM unnest($1::int[], $2::bigint[]) AS given (level, index)) wanted,
       LATERAL (SELECT * FROM relay.tiles WHERE level = wanted.level AND index = wanted.index OFFSET 0) tile`,
    [wanted.map(({ level }) => level), wanted.map(({ index }) => index)],
  );
  const tiles = new Map(rows.map(({ level, index, hashes }) => [`${level} ${index}`, split(hashes)]));
  return subtrees.map((parts) =>
    joinSubtrees(
      parts.map(({ level, index, first, count }) => {
        const hashes = tiles.get(`${level} ${index}`)?.slice(first, first + count) ?? [];
        if (hashes.length < count) throw unavailable('the Merkle tree is being rebuilt');
        return rootOf(hashes);
      }),
    ),
  );
}
