import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, beforeEach, test } from 'node:test';
import { openEmbedded } from '#lib/runtime/database/embedded';
import { LEASE_COLUMNS, Leases } from '#lib/runtime/leases';
import { Lifetime } from '#lib/runtime/lifetime';
import { scratchFolder } from '../deploy/local/stores.js';
import { copyEmptyDatabase } from './support/empty-database.js';
import { eventually } from './support/wait.js';

const database = new Lifetime();
let db;

before(async () => {
  const folder = scratchFolder(database);
  copyEmptyDatabase(folder);
  db = await openEmbedded(folder, database);
  await db.command(`CREATE TABLE jobs (id text PRIMARY KEY, ${LEASE_COLUMNS}, note text)`);
});
beforeEach(() => db.command('TRUNCATE jobs'));
after(() => database.stop());

const schedule = (lane, ids) =>
  db.query('INSERT INTO jobs SELECT unnest($2::text[]), $1, now()', [lane, ids]);

/** A replica whose jobs run until the test ends them. */
function replica(t) {
  const lifetime = new Lifetime();
  const started = [];
  const recorded = [];
  const run = ({ id }, stopping) =>
    new Promise((resolve) => {
      started.push({ id, end: (note) => resolve({ row: { due_at: null, note } }) });
      if (stopping.aborted) resolve(undefined);
      once(stopping, 'abort').then(() => resolve(undefined));
    });
  const record = async (_tx, results) => void recorded.push(...results.map(({ row }) => row.note));
  const lanes = `SELECT unnest('{slow,quick}'::text[]) AS lane`;
  const leases = new Leases({ table: 'jobs', lanes, laneWidth: 2, run, record }, { db, lifetime });
  t.after(() => lifetime.stop());
  const hasStarted = (count) => eventually(() => assert.equal(started.length, count));
  return { lifetime, leases, started, recorded, hasStarted };
}

test('a full lane holds up only its own jobs', async (t) => {
  await schedule('slow', ['s1', 's2', 's3']);
  const { leases, started, hasStarted } = replica(t);
  await hasStarted(2);
  await schedule('quick', ['q1']);
  leases.wake();
  await hasStarted(3);
  assert.equal(started[2].id, 'q1');
  started[0].end('done');
  await hasStarted(4);
});

test('a run that lost its lease is discarded, even if it ends together with the run that replaced it', async (t) => {
  await schedule('slow', ['s1']);
  const { leases, started, recorded, hasStarted } = replica(t);
  await hasStarted(1);
  await db.query('UPDATE jobs SET lease = NULL, due_at = now()');
  leases.wake();
  await hasStarted(2);
  started[1].end('current');
  started[0].end('outdated');
  await eventually(() => assert.deepEqual(recorded, ['current']), 5000);
  assert.deepEqual(await db.query('SELECT note, lease FROM jobs'), [{ note: 'current', lease: null }]);
});

test('a lease is renewed while its job runs, and given back by a replica that stops', async (t) => {
  await schedule('slow', ['s1']);
  const first = replica(t);
  await first.hasStarted(1);
  const second = replica(t);
  const dueAt = async () => (await db.query('SELECT due_at FROM jobs'))[0].due_at;
  const claimedUntil = await dueAt();
  await eventually(async () => assert.ok((await dueAt()) > claimedUntil));
  assert.deepEqual(second.started, []);

  await first.lifetime.stop();
  await eventually(() => assert.equal(second.started.length, 1), 5000);
});
