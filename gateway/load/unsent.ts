import type { ServerResponse } from 'node:http';
import { gauge } from '#lib/runtime/metrics';
import { whenOver } from './when-over.js';

const MAX_UNSENT_BYTES = 128 * 1024 * 1024;
const SMALL_BYTES = 16 * 1024;

/** Oldest first. */
const unsent = new Map<ServerResponse, number>();
const watched = new WeakSet<ServerResponse>();
let unsentBytes = 0;
gauge('unsent_bytes', {}, () => unsentBytes);

/**
 * Call it after a write. What the network does not take at once stays in memory, so it is counted, and past
 * the bound the connections that have kept us waiting longest are closed. Readers that keep up never notice.
 */
export function watchUnsent(res: ServerResponse): void {
  if (res.writableLength > SMALL_BYTES) setImmediate(hold, res);
}

function hold(res: ServerResponse): void {
  const bytes = res.writableLength;
  if (bytes === 0 || res.req.socket.destroyed) return;
  if (!watched.has(res)) {
    watched.add(res);
    res.on('drain', () => release(res));
    whenOver(res, () => release(res));
  }
  release(res);
  unsent.set(res, bytes);
  unsentBytes += bytes;
  for (const oldest of unsent.keys()) {
    if (unsentBytes <= MAX_UNSENT_BYTES) return;
    release(oldest);
    oldest.req.socket.destroy();
  }
}

function release(res: ServerResponse): void {
  unsentBytes -= unsent.get(res) ?? 0;
  unsent.delete(res);
}
