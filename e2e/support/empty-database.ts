// Creating a PGlite database takes seconds, so the tests create one and each embedded hall starts from a copy.

import { cpSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { openEmbedded } from '#lib/runtime/database/embedded';
import { Lifetime } from '#lib/runtime/lifetime';
import { ROOT } from './paths.js';

const { version } = createRequire(import.meta.url)(join(ROOT, 'package-lock.json')).packages[
  'node_modules/@electric-sql/pglite'
];
const FOLDER = join(ROOT, '.cache', `pglite-${version}`);
const DATABASE = join(FOLDER, 'postgres');

export async function createEmptyDatabase(): Promise<void> {
  if (existsSync(DATABASE)) return;
  const lifetime = new Lifetime();
  await openEmbedded(FOLDER, lifetime);
  await lifetime.stop();
}

export function copyEmptyDatabase(dataDir: string): void {
  if (existsSync(DATABASE)) cpSync(DATABASE, join(dataDir, 'postgres'), { recursive: true });
}
