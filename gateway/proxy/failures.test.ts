import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withoutSecrets } from './failures.js';

test('an error page too long to search for a key is dropped, and one with no key to hide is kept', () => {
  const url = 'https://agent.example/run?key=s3cret-key';
  assert.equal(
    withoutSecrets(Buffer.from(`no ${url}`), url).toString(),
    'no https://agent.example/run?key=***',
  );
  const page = Buffer.alloc(300_000, url);
  assert.equal(withoutSecrets(page, url).length, 0);
  assert.ok(withoutSecrets(page, 'https://agent.example/run').equals(page));
});
