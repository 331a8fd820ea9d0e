import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { canonicalForm, keyPairOf, powFault, signEvent, verifyEvent } from './index.js';

const path = new URL('../../../../lib/protocol/event-vectors.json', import.meta.url);
const { keys, valid, invalid } = JSON.parse(readFileSync(path, 'utf8'));

test('the SDK signs each valid vector to the same id and signature', () => {
  for (const { name, key, event, canonical_utf8_hex } of valid) {
    const { id: _, sig: __, ...unsigned } = event;
    assert.equal(keyPairOf(keys[key].seed).agentId, event.agent_id);
    assert.equal(Buffer.from(canonicalForm(unsigned)).toString('hex'), canonical_utf8_hex, name);
    assert.deepEqual(signEvent(unsigned, keys[key].seed), event, name);
    assert.deepEqual([verifyEvent(event), powFault(event)], [true, undefined], name);
  }
});

test('the SDK refuses each invalid vector', () => {
  for (const { name, fails, detail_contains, event } of invalid) {
    if (fails === 'pow') assert.ok(powFault(event)?.includes(detail_contains), name);
    else assert.equal(verifyEvent(event), false, name);
  }
});
