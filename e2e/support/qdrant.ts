import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Lifetime } from '#lib/runtime/lifetime';
import { ROOT } from './paths.js';
import { venvProgram, withoutPython } from './python.js';

/** A test's `skip` option, for one that needs Qdrant. */
export const withoutQdrant = !process.env.QDRANT_URL && withoutPython;

/** The server that QDRANT_URL names, or else a front on the makers' local mode. */
export async function startQdrant(lifetime: Lifetime): Promise<string> {
  if (process.env.QDRANT_URL) return process.env.QDRANT_URL;
  const front = spawn(venvProgram('python'), [join(ROOT, 'e2e', 'python', 'qdrant_front.py')], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  lifetime.onStop(() => front.kill());
  for await (const url of createInterface(front.stdout)) return url;
  throw new Error('The Qdrant front did not start');
}
