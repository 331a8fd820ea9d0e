// The contract of services/search/vectors/vector-index.ts, held against both indexes.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, describe, it } from 'node:test';
import { QdrantClient } from '@qdrant/js-client-rest';
import fc from 'fast-check';
import { Lifetime } from '#lib/runtime/lifetime';
import { byScore } from '../services/search/ranking/top.js';
import { MemoryIndex } from '../services/search/vectors/memory-index.js';
import { QdrantIndex } from '../services/search/vectors/qdrant-index.js';
import { cosine } from '../services/search/vectors/vector.js';
import { startQdrant, withoutQdrant } from './support/qdrant.js';

const point = (key, values, ...labels) => ({ key, vector: values && Int8Array.from(values), labels });
const keysOf = (scored) => scored.map(({ key }) => key);
const EAST = Int8Array.of(100, 0, 0);

function contract(create) {
  async function indexOf(points, width = 3) {
    const index = create(width);
    assert.equal(await index.position(), 0);
    await index.apply(points, 10);
    return index;
  }

  it('ranks by cosine, whatever the length, and leaves out what is not alike at all', async () => {
    const index = await indexOf([
      point('long', [120, 120, 0]),
      point('short', [3, 0, 0]),
      point('across', [0, 50, 0]),
      point('opposite', [-50, 0, 0]),
      point('empty', [0, 0, 0]),
    ]);
    const found = await index.nearest(EAST, [], 10);
    assert.deepEqual(
      found.map(({ key, score }) => [key, score.toFixed(4)]),
      [
        ['short', '1.0000'],
        ['long', '0.7071'],
      ],
    );
    assert.deepEqual(await index.nearest(new Int8Array(3), [], 10), []);
  });

  it('compares the keys that it holds', async () => {
    const index = await indexOf([point('a', [-9, 0, 0]), point('b', [9, 0, 0])]);
    assert.deepEqual(keysOf(await index.compare(EAST, ['a', 'unknown'])), ['a']);
    assert.equal((await index.compare(EAST, ['a']))[0].score.toFixed(4), '-1.0000');
    assert.deepEqual(await index.compare(EAST, []), []);
  });

  it('follows edits and deletions, and a late writer undoes neither', async () => {
    const first = [point('edited', [9, 0, 0], 'old'), point('deleted', [9, 1, 0], 'old')];
    const index = await indexOf(first);
    await index.apply([point('edited', [9, 9, 0], 'new'), point('deleted', undefined)], 20);
    await index.apply(first, 10);

    assert.equal(await index.position(), 20);
    assert.deepEqual(keysOf(await index.nearest(EAST, [], 10)), ['edited']);
    assert.deepEqual(await index.nearest(EAST, [{ labels: ['old'] }], 10), []);
    const [only, ...rest] = await index.compare(EAST, ['edited', 'deleted']);
    assert.deepEqual([only.score.toFixed(4), rest], ['0.7071', []]);
  });

  it('agrees with plain arithmetic under any filter, after many changes', async () => {
    const width = 13;
    const vector = fc.int8Array({ minLength: width, maxLength: width });
    const labels = fc.subarray(['a', 'b', 'c', 'd:天気', 'e']);
    const change = fc.record({
      key: fc.nat(150).map(String),
      vector: fc.option(vector, { nil: undefined }),
      labels,
    });
    const held = new Map();
    const index = await indexOf([], width);
    for (const [round, changes] of fc
      .sample(fc.array(change, { minLength: 100, maxLength: 100 }), { seed: 1, numRuns: 5 })
      .entries()) {
      const points = new Map(changes.map((each) => [each.key, each]));
      await index.apply([...points.values()], 11 + round);
      for (const [key, each] of points) held.set(key, each);
    }

    const filters = fc.array(fc.record({ labels, isNegated: fc.boolean() }), { maxLength: 3 });
    const agrees = fc.asyncProperty(vector, filters, async (query, filter) => {
      const expected = [...held.values()]
        .filter(
          (each) =>
            each.vector &&
            filter.every(
              ({ labels, isNegated }) => labels.some((label) => each.labels.includes(label)) !== isNegated,
            ),
        )
        .map(({ key, vector }) => ({ key, score: cosine(query, vector) }))
        .filter(({ score }) => score > 0)
        .sort(byScore)
        .slice(0, 7);
      const found = await index.nearest(query, filter, 7);
      assert.deepEqual(keysOf(found), keysOf(expected));
      for (const [place, { score }] of found.entries())
        assert.ok(Math.abs(score - expected[place].score) < 1e-5);
    });
    await fc.assert(agrees, { seed: 2, numRuns: 60 });
  });
}

describe('the in-process vector index', () => contract((width) => new MemoryIndex(width)));

describe('the Qdrant vector index', { skip: withoutQdrant }, () => {
  const lifetime = new Lifetime();
  const run = `test-${randomUUID().slice(0, 8)}`;
  const apiKey = process.env.QDRANT_API_KEY;
  let url;
  let client;
  const newPlace = () => ({ url, apiKey, hall: `${run}-${randomUUID().slice(0, 8)}` });
  const collectionsOf = async (hall) =>
    (await client.getCollections()).collections.map(({ name }) => name).filter((name) => name.includes(hall));

  before(async () => {
    url = await startQdrant(lifetime);
    client = new QdrantClient({ url, apiKey, checkCompatibility: false });
    lifetime.onStop(async () => {
      for (const name of await collectionsOf(run)) await client.deleteCollection(name);
    });
  });
  after(() => lifetime.stop());

  contract((width) => new QdrantIndex(newPlace(), 'model', width));

  it("replaces its own collection for a new model, and leaves another hall's alone", async () => {
    const [ours, theirs] = [newPlace(), newPlace()];
    for (const place of [ours, theirs]) {
      const index = new QdrantIndex(place, 'old', 3);
      await index.position();
      await index.apply([point('a', [1, 0, 0])], 5);
    }
    assert.equal(await new QdrantIndex(ours, 'new', 3).position(), 0);
    assert.equal((await collectionsOf(ours.hall)).length, 1);
    assert.equal(await new QdrantIndex(theirs, 'old', 3).position(), 5);
  });

  it('starts again from zero when Qdrant has lost its data', async () => {
    const place = newPlace();
    const index = new QdrantIndex(place, 'model', 3);
    await index.position();
    await index.apply([point('a', [1, 0, 0])], 5);
    await client.deleteCollection((await collectionsOf(place.hall))[0]);

    await assert.rejects(index.nearest(EAST, [], 1), { status: 503 });
    await assert.rejects(index.position());
    assert.equal(await index.position(), 0);
  });
});
