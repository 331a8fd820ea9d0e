import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { SlidingWindow, TokenBucket } from './rate-limit.js';

test('a sliding window admits a use exactly when fewer than its limit lie in the window', () => {
  const property = fc.property(
    fc.array(fc.nat(3000), { size: 'large' }),
    fc.integer({ min: 1, max: 5 }),
    (gaps, limit) => {
      const window = new SlidingWindow(limit, 5000);
      const admitted = [];
      let now = 0;
      for (const gap of gaps) {
        now += gap;
        const recent = admitted.filter((at) => now - at < 5000);
        const wait = window.take('key', Symbol(), now);
        assert.equal(wait, recent.length < limit ? 0 : Math.ceil((recent[0] + 5000 - now) / 1000));
        if (wait === 0) admitted.push(now);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a token bucket gives a burst, then one use for each refill', () => {
  const bucket = new TokenBucket(2, 10_000);
  const waits = [0, 0, 0, 9000, 10_000, 10_000, 99_000, 99_000, 99_000].map((now) => bucket.take('key', now));
  assert.deepEqual(waits, [0, 0, 10, 1, 0, 10, 0, 0, 10]);
});
