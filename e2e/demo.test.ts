import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { freePort } from '../deploy/local/ports.js';
import { ROOT } from './support/paths.js';

test('with no hall running, the demo starts one, settles a task and prints the statement', async () => {
  const env = { ...process.env, PORT: `${await freePort()}` };
  const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, 'dist/scripts/demo.js')], {
    env,
  });
  assert.match(stdout, /requester +-50 +-50\nprovider +45 +45\ntreasury +5 +5\n$/);
});
