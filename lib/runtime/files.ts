import { closeSync, fsyncSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Flushes a file, or a directory's list of names, to disk. */
export function syncPath(path: string): void {
  // Windows cannot flush through a read-only handle, and NTFS journals directory changes itself.
  if (process.platform === 'win32') return;
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncTree(directory: string): void {
  for (const name of readdirSync(directory, { recursive: true, encoding: 'utf8' }))
    syncPath(join(directory, name));
  syncPath(directory);
}
