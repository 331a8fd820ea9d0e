// `npm test [PART_OF_A_PATH…]`: runs every test that this machine can, and names the ones that it cannot.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { createEmptyDatabase } from '../e2e/support/empty-database.js';
import { installPython } from '../e2e/support/python.js';

const TIMEOUT_MS = 600_000;

const wanted = process.argv.slice(2);
const files = readdirSync('dist', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.test.js'))
  .filter((name) => wanted.length === 0 || wanted.some((part) => name.includes(part.replace(/\.ts$/, ''))))
  .map((name) => join('dist', name))
  .sort();
if (files.length === 0) throw new Error(`No test file matches ${wanted.join(', ')}`);

installPython();
await createEmptyDatabase();

const skipped = new Map<string, string[]>();
const tests = run({ files, concurrency: 2, timeout: TIMEOUT_MS })
  .on('test:fail', () => {
    process.exitCode = 1;
  })
  .on('test:pass', ({ name, skip }) => {
    if (skip) skipped.set(String(skip), [...(skipped.get(String(skip)) ?? []), name]);
  });
await pipeline(tests, new spec(), process.stdout, { end: false });

for (const [reason, names] of skipped) console.log(`\nSkipped (${reason}):\n  ${names.join('\n  ')}`);
if (skipped.size > 0 && process.env.CI) {
  console.log('\nCI is set, so a skip is a failure.');
  process.exitCode = 1;
}
