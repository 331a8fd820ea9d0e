import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { merged, shared } from './merge.js';

test('calls of one turn run together, up to a weight, and each gets its own result', async () => {
  const runs = [];
  const double = merged(
    async (items) => {
      runs.push(items);
      if (items.includes(9)) throw new Error('nine');
      return items.map((item) => item * 2);
    },
    { maxWeight: 6, weigh: (item) => item },
  );
  const results = await Promise.allSettled([1, 2, 3, 9, 4].map(double));
  assert.deepEqual(runs, [[1, 2, 3], [9], [4]]);
  assert.deepEqual(
    results.map(({ value, reason }) => value ?? reason.message),
    [2, 4, 6, 'nine', 8],
  );
});

test('a caller never shares a read that started before it called', async () => {
  const finishers = [];
  const read = shared(() => new Promise((resolve) => finishers.push(resolve)));
  const early = [read(), read()];
  await nextTurn();
  const late = [read(), read()];
  finishers[0]('old');
  await nextTurn();
  finishers[1]('new');
  assert.deepEqual(
    [await Promise.all([...early, ...late]), finishers.length],
    [['old', 'old', 'new', 'new'], 2],
  );
});
