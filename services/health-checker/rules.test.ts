import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { judge, standingAfter, waitAfter } from './rules.js';

const NEW = { state: 'unknown', failures: 0 };
const histories = fc.array(fc.constantFrom('up', 'degraded', 'down', 'down'), { maxLength: 30 });

test('an answer is judged by its status, the expected status and its speed', () => {
  for (const [status, expected, isSlow, right] of [
    [200, null, false, 'up'],
    [204, null, true, 'degraded'],
    [307, null, false, 'up'],
    [404, null, true, 'up'],
    [500, null, false, 'down'],
    [404, 200, false, 'down'],
    [200, 204, false, 'down'],
    [401, 401, false, 'up'],
    [401, 401, true, 'degraded'],
  ])
    assert.equal(judge(status, expected, isSlow), right, `${[status, expected, isSlow]}`);
});

test('an agent is down after three failures in a row, and otherwise as it last answered', () => {
  fc.assert(
    fc.property(histories, (checks) => {
      const isDown = checks.slice(-3).join() === 'down,down,down';
      const lastAnswer = checks.findLast((check) => check !== 'down') ?? 'unknown';
      assert.equal(checks.reduce(standingAfter, NEW).state, isDown ? 'down' : lastAnswer);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a failure is confirmed within one interval, and a down agent is then checked once an interval', () => {
  fc.assert(
    fc.property(histories, fc.integer({ min: 1, max: 86_400_000 }), (checks, intervalMs) => {
      let standing = standingAfter(checks.reduce(standingAfter, NEW), 'down');
      let waitedMs = 0;
      for (; standing.state !== 'down'; standing = standingAfter(standing, 'down'))
        waitedMs += waitAfter(standing, intervalMs);
      assert.ok(waitedMs < intervalMs);
      assert.equal(waitAfter(standing, intervalMs), intervalMs);
    }),
    { seed: 1 },
  );
});
