import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, beforeEach, test } from 'node:test';
import fc from 'fast-check';
import { MAX_LATENCY_MS } from '#lib/api/invocations';
import { type Database, only } from '#lib/runtime/database/database';
import { openEmbedded } from '#lib/runtime/database/embedded';
import { migrate } from '#lib/runtime/database/migrate';
import { Lifetime } from '#lib/runtime/lifetime';
import { scratchFolder } from '../../../deploy/local/stores.js';
import { copyEmptyDatabase } from '../../../e2e/support/empty-database.js';
import { clockOf } from './clock.js';
import { lastDay, latenciesOf, percentile, readParts, seriesSince, totalsSince } from './figures.js';
import { invocationMigrations } from './migrations.js';
import { prune } from './retention.js';
import { DAY, HALL, HOUR, SECOND } from './rollups.js';
import { appender, type NewInvocation } from './store.js';

/** In 2100, and off the hour. The clock stands still at a stored tick until real time reaches it. */
const START = Date.UTC(2100, 0, 1, 0, 30) * 1000;

const lifetime = new Lifetime();
let db: Database;

before(async () => {
  const folder = scratchFolder(lifetime);
  copyEmptyDatabase(folder);
  db = await openEmbedded(folder, lifetime);
  await migrate(db, 'registry', invocationMigrations);
});
after(() => lifetime.stop());

const reset = () =>
  db.command(`DELETE FROM registry.invocations; DELETE FROM registry.invocation_hours; DELETE FROM registry.invocation_day;
    DELETE FROM registry.invocation_latencies; UPDATE registry.invocation_clock SET tick = ${START}, day_edge = 0`);
beforeEach(reset);

const setClock = (tick: number) =>
  db.query('UPDATE registry.invocation_clock SET tick = greatest(tick, $1)', [tick]);

function store(calls: Partial<NewInvocation>[]) {
  const append = appender(db);
  const usual = {
    agent_id: 'a',
    mode: 'sdk',
    status: 'success',
    authenticated: true,
    latency_ms: 5,
  } as const;
  return Promise.all(calls.map((call) => append({ id: randomUUID(), ...usual, ...call })));
}

const many = (length: number, call: Partial<NewInvocation> = {}) => Array.from({ length }, () => call);

const partsOf = (scope: string, end: number) => ({
  day: lastDay(scope),
  week: totalsSince(scope, end - 7 * DAY),
  month: totalsSince(scope, end - 30 * DAY),
  series: seriesSince(scope, end - 48 * HOUR),
  latencies: latenciesOf(scope),
});

const figuresOf = async (scope: string) => readParts(db, partsOf(scope, (await clockOf(db)()).end));

const Call = fc.record({
  agent_id: fc.constantFrom('a', 'b'),
  mode: fc.constantFrom('sdk' as const, 'proxy' as const),
  status: fc.constantFrom('success', 'success', 'error', 'timeout'),
  authenticated: fc.boolean(),
  latency_ms: fc.integer({ min: 0, max: MAX_LATENCY_MS }),
});
const Wait = fc.constantFrom(
  SECOND,
  HOUR / 2,
  DAY - SECOND,
  DAY,
  6 * DAY,
  7 * DAY - SECOND,
  23 * DAY,
  30 * DAY - SECOND,
);

type Past = Omit<NewInvocation, 'id'> & { at: number };

const countersOf = (calls: Past[]) => ({
  calls: calls.length,
  successes: calls.filter(({ status }) => status === 'success').length,
  timeouts: calls.filter(({ status }) => status === 'timeout').length,
  reported: calls.filter(({ mode }) => mode === 'sdk').length,
  unauthenticated: calls.filter(({ authenticated }) => !authenticated).length,
  latency_sum: calls.reduce((sum, { latency_ms }) => sum + latency_ms, 0),
});

test('with few calls, every figure equals a count of the history, to the second', async () => {
  const History = fc.array(fc.tuple(fc.array(Call, { maxLength: 6 }), Wait), { minLength: 4, maxLength: 8 });
  const property = fc.asyncProperty(History, async (history) => {
    await reset();
    const past: Past[] = [];
    let now = START;
    for (const [calls, wait] of history) {
      await store(calls);
      past.push(...calls.map((call) => ({ ...call, at: now })));
      now += wait;
      await setClock(now);
      await prune(db, (await clockOf(db)()).end, 31);

      for (const scope of [HALL, 'a']) {
        const within = (span: number) =>
          past.filter(({ at, agent_id }) => at > now - span && (scope === HALL || agent_id === scope));
        const hourOf = ({ at }: Past) => Math.floor(at / HOUR);
        const { latencies, ...figures } = await figuresOf(scope);
        assert.deepEqual(figures, {
          day: countersOf(within(DAY)),
          week: countersOf(within(7 * DAY)),
          month: countersOf(within(30 * DAY)),
          series: [...new Set(within(48 * HOUR).map(hourOf))].map((hour) => ({
            hour,
            ...countersOf(within(48 * HOUR).filter((call) => hourOf(call) === hour)),
          })),
        });
        const sorted = within(DAY)
          .flatMap(({ status, latency_ms }) => (status === 'success' ? latency_ms : []))
          .sort((a, b) => a - b);
        for (const percent of [50, 95, 99])
          assert.equal(
            percentile(latencies, percent),
            sorted[Math.floor((sorted.length * percent) / 100)] ?? null,
          );
      }
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 12 });
});

test('percentiles are exact up to 1,000 successes, and then within 1% and half a millisecond', async () => {
  const spread = Array.from({ length: 1001 }, (_, index) => Math.round(MAX_LATENCY_MS ** (index / 1000)) - 1);
  const percentiles = async () => {
    const { latencies } = await figuresOf('a');
    return Array.from({ length: 100 }, (_, percent) => percentile(latencies, percent) ?? Number.NaN);
  };
  const truth = spread.filter((_, index) => index % 10 === 0).slice(0, 100);

  await store([
    ...spread.slice(0, 1000).map((latency_ms) => ({ latency_ms })),
    ...many(50, { status: 'error' }),
  ]);
  assert.deepEqual(await percentiles(), truth);

  await store([{ latency_ms: MAX_LATENCY_MS }]);
  const rounded = await percentiles();
  assert.notDeepEqual(rounded, truth);
  for (const [percent, real] of truth.entries())
    assert.ok(
      Math.abs((rounded[percent] ?? 0) - real) <= real / 100 + 0.5,
      `p${percent}: ${rounded[percent]} for ${real}`,
    );
});

test("a backlog at the day's edge is admitted to, and worked off a thousand at a time", async () => {
  await store(many(2500));
  await setClock(START + DAY);
  const present = clockOf(db);
  const seen = [];
  for (let round = 0; round < 3; round++)
    seen.push([(await present()).isBehind, (await readParts(db, { day: lastDay(HALL) })).day.calls]);
  assert.deepEqual(seen, [
    [true, 1500],
    [true, 500],
    [false, 0],
  ]);
});

test("a busy hour at a longer window's edge overcounts, and only until that hour is out", async () => {
  await store(many(1200));
  const weekAt = async (tick: number) => {
    await setClock(tick);
    return (await figuresOf(HALL)).week.calls;
  };
  assert.equal(await weekAt(START + 7 * DAY - SECOND), 1200);
  assert.equal(await weekAt(START + 7 * DAY), 200);
  assert.equal(await weekAt(START + 7 * DAY + HOUR / 2), 0);
});

test('records go after the retention period, and hours only when no window reaches them', async () => {
  const rowsAt = async (tick: number) => {
    await setClock(tick);
    await prune(db, (await clockOf(db)()).end, 2);
    const sql = `SELECT (SELECT count(*) FROM registry.invocations) AS records, count(*) AS hours FROM registry.invocation_hours`;
    return { ...only(await db.query<object>(sql)), month: (await figuresOf(HALL)).month.calls };
  };
  await store(many(3));
  assert.deepEqual(await rowsAt(START + 2 * DAY - SECOND), { records: 3, hours: 2, month: 3 });
  assert.deepEqual(await rowsAt(START + 2 * DAY), { records: 0, hours: 2, month: 3 });
  assert.deepEqual(await rowsAt(START + 30 * DAY + HOUR), { records: 0, hours: 0, month: 0 });
});

test('a reader touches no more records among many than among few', async () => {
  const recordsRead = async (scope: string) => {
    const { end } = await clockOf(db)();
    return db.transaction(async (tx) => {
      const sql = `SELECT seq_tup_read + idx_tup_fetch AS rows FROM pg_stat_xact_user_tables WHERE relname = 'invocations'`;
      const count = async () => only(await tx.query<{ rows: number }>(sql)).rows;
      const earlier = await count();
      await readParts(tx, partsOf(scope, end));
      return (await count()) - earlier;
    });
  };
  await store([...many(10, { agent_id: 'quiet' }), ...many(10, { agent_id: 'failing' })]);
  await store([...many(6000), ...many(6000, { agent_id: 'failing', status: 'error' })]);
  await db.command('ANALYZE registry.invocations');
  assert.deepEqual(
    [
      await recordsRead('quiet'),
      await recordsRead('failing'),
      await recordsRead('a'),
      await recordsRead(HALL),
    ],
    [10, 10, 0, 0],
  );
});
