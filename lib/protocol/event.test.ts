import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { eventVectors as vectors } from '../../e2e/support/vectors.js';
import { isShallow, parseContent } from './content.js';
import { canonicalForm, eventId, eventJson } from './event.js';
import { sizeFault } from './limits.js';
import { leadingZeroBits, mine, powFault } from './pow.js';
import { keyPairOf, signEvent, verifyEvent } from './signing.js';

const text = fc.string({ unit: 'binary' });
const blank = { agent_id: 'a'.repeat(64), created_at: 1, kind: 1, tags: [], content: '' };

test('each valid vector hashes, signs and verifies as the reference does', () => {
  for (const { name, key, event, canonical_utf8_hex, leading_zero_bits } of vectors.valid) {
    const { id, sig, ...unsigned } = event;
    assert.equal(Buffer.from(canonicalForm(event)).toString('hex'), canonical_utf8_hex, name);
    assert.equal(keyPairOf(vectors.keys[key].seed).agentId, event.agent_id, name);
    assert.deepEqual(signEvent(unsigned, vectors.keys[key].seed), event, name);
    assert.deepEqual(
      [verifyEvent(event), powFault(event), leadingZeroBits(id)],
      [true, undefined, leading_zero_bits],
      name,
    );
  }
});

test('each invalid vector fails where the reference fails it', () => {
  for (const { name, fails, event, detail_contains } of vectors.invalid) {
    assert.equal(eventId(event) === event.id, fails !== 'id', name);
    assert.equal(verifyEvent(event), fails === 'pow', name);
    if (fails === 'pow') assert.ok(powFault(event).includes(detail_contains), name);
  }
});

test('mining gives an id with the bits that it declares, whatever the event holds', () => {
  const property = fc.property(
    text,
    fc.array(fc.array(text)),
    fc.integer({ min: 1, max: 6 }),
    (content, tags, bits) => {
      const mined = mine({ ...blank, content, tags: [['pow', '99'], ...tags] }, bits);
      assert.ok(leadingZeroBits(eventId(mined)) >= bits);
      assert.deepEqual(mined.tags.slice(0, -1), [...tags, ['pow', `${bits}`]]);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('an event is one line for every line splitter, and reads back the same', () => {
  const breaks = fc.string({
    unit: fc.constantFrom('\n', '\r', '\u0085', '\u2028', '\u2029', '\v', '\x1e', '\0', 'x'),
  });
  const property = fc.property(breaks, (content) => {
    const event = { id: '', sig: '', ...blank, content, tags: [[content]] };
    assert.match(eventJson(event), /^[ -~]*$/);
    assert.deepEqual(JSON.parse(eventJson(event)), event);
  });
  fc.assert(property, { seed: 2 });
});

test('sizes count UTF-8 bytes', () => {
  const property = fc.property(
    fc.constantFrom('x', 'é', '天', '🙂'),
    fc.integer({ min: -2, max: 2 }),
    (char, over) => {
      const content = char.repeat(Math.floor(65_536 / Buffer.byteLength(char)) + over);
      assert.equal(sizeFault({ ...blank, content }) !== undefined, over > 0);
    },
  );
  fc.assert(property, { seed: 3 });
});

test("content reads as JSON, with Python's NaN and Infinity as infinite numbers", () => {
  assert.deepEqual(parseContent('{"a":NaN,"b":-Infinity,"c":"NaN \\" Infinity"}'), {
    a: Infinity,
    b: -Infinity,
    c: 'NaN " Infinity',
  });
  assert.equal(parseContent('Infinity and beyond'), undefined);
  fc.assert(
    fc.property(fc.json(), (json) =>
      assert.deepEqual(parseContent(`["NaN",${json}]`), ['NaN', JSON.parse(json)]),
    ),
    { seed: 4 },
  );
  const nested = (depth) => parseContent('['.repeat(depth) + ']'.repeat(depth));
  assert.deepEqual(
    [64, 65, 30_000].map((depth) => isShallow(nested(depth))),
    [true, false, false],
  );
});
