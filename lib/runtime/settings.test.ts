import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import dotenv from 'dotenv';
import { scratchFolder } from '../../deploy/local/stores.js';
import { ROOT } from '../../e2e/support/paths.js';
import { Lifetime } from './lifetime.js';
import { storeNewSecret } from './secrets.js';
import { readSettings, SETTING_NAMES } from './settings.js';

const lifetime = new Lifetime();
after(() => lifetime.stop());
const DATA_DIR = scratchFolder(lifetime);

test('.env.example has every setting with its default, and the docs describe each', () => {
  const example = dotenv.parse(readFileSync(join(ROOT, '.env.example'), 'utf8').replace(/^#(?=\w+=)/gm, ''));
  assert.deepEqual(Object.keys(example).sort(), SETTING_NAMES.toSorted());
  assert.equal(
    JSON.stringify(readSettings({ ...example, DATA_DIR })),
    JSON.stringify(readSettings({ DATA_DIR })),
  );
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  const docs = pages.map((name) => readFileSync(join(ROOT, 'docs', name), 'utf8')).join();
  assert.deepEqual(
    SETTING_NAMES.filter((name) => !docs.includes(`\`${name}`)),
    [],
  );
});

test('each bad setting is named', () => {
  const bad = {
    PORT: '80a',
    OPERATOR_KEY: 'short',
    TRUSTED_PROXIES: 'anyone',
    DATABASE_URL: 'mysql://x',
    LOG_LEVEL: 'loud',
  };
  for (const [name, value] of Object.entries(bad))
    assert.throws(() => readSettings({ DATA_DIR, [name]: value }), new RegExp(`${name}: `));
  assert.throws(
    () => readSettings({ DATA_DIR, OPERATOR_KEY_FILE: join(DATA_DIR, 'none') }),
    /OPERATOR_KEY_FILE cannot be read/,
  );
});

test('a secret comes from its variable, else its file however saved, else DATA_DIR, where it is never replaced', () => {
  storeNewSecret(DATA_DIR, 'OPERATOR_KEY');
  const stored = readSettings({ DATA_DIR }).OPERATOR_KEY;
  storeNewSecret(DATA_DIR, 'OPERATOR_KEY');
  const OPERATOR_KEY_FILE = join(DATA_DIR, 'key');
  writeFileSync(OPERATOR_KEY_FILE, `\ufeff${'A'.repeat(64)}\r\n\r\n`);
  const keys = [{}, { OPERATOR_KEY_FILE }, { OPERATOR_KEY_FILE, OPERATOR_KEY: 'b'.repeat(64) }].map(
    (env) => readSettings({ DATA_DIR, ...env }).OPERATOR_KEY,
  );
  assert.deepEqual(keys, [stored, 'a'.repeat(64), 'b'.repeat(64)]);
});
