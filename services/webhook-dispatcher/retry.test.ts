import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { MAX_ATTEMPTS, retryDelayMs } from './retry.js';

const HOUR_MS = 3_600_000;
const draws = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), {
  minLength: MAX_ATTEMPTS - 1,
  maxLength: MAX_ATTEMPTS - 1,
});
const sum = (delays) => delays.reduce((total, delay) => total + delay, 0);

test('the first retries come within seconds, and the last after about a day', () => {
  fc.assert(
    fc.property(draws, (randoms) => {
      const delays = randoms.map((random, index) => retryDelayMs(index + 1, random));
      assert.ok(delays[0] >= 800 && sum(delays.slice(0, 3)) < 10_000);
      assert.ok(sum(delays) > 19 * HOUR_MS && sum(delays) < 29 * HOUR_MS);
    }),
    { seed: 1 },
  );
  assert.equal(retryDelayMs(MAX_ATTEMPTS), undefined);
});

test('deliveries that failed together are retried apart', () => {
  assert.deepEqual(
    [0, 0.5, 1].map((random) => retryDelayMs(5, random)),
    [12_800, 16_000, 19_200],
  );
});
