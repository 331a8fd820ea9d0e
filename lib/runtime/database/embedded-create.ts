// Creates the embedded database. It has a thread of its own, whose end frees the 250 MB that this takes.

import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { syncPath, syncTree } from '../files.js';

const directory: string = workerData;
// Built beside its place, so that a crash during the first start leaves nothing half made.
const draft = `${directory}.new`;
rmSync(draft, { recursive: true, force: true });
mkdirSync(draft, { mode: 0o700 });
await (await PGlite.create(draft)).close();
syncTree(draft);
renameSync(draft, directory);
syncPath(dirname(directory));
parentPort?.postMessage('ready');
