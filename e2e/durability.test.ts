import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Book } from '#lib/protocol/book';
import { Kind } from '#lib/protocol/kinds';
import { mixedEvents } from '../bench/workload.js';
import { Agent, idsOf, publishAll } from './support/agent.js';
import { guildhall } from './support/cli.js';
import { onEachHall } from './support/hall.js';
import { eventually } from './support/wait.js';

const TASKS = 24;

/** Writers that each settle tasks amid posts, and retry until every event is acknowledged. */
function startLoad(hall) {
  const agents = Agent.several(hall, 5);
  const posts = mixedEvents(`${Math.random()}`, TASKS * 50);
  const scripts = Array.from({ length: TASKS }, (_, index) => {
    const [r, p, v, x] = [0, 1, 2, 3].map((offset) => agents[(index + offset) % agents.length]);
    const request = r.sign(Kind.request, { reward: { amount: 10 + index, payment_method: 'anp2_credit' } });
    const step = (by, kind, verdict?) => by.sign(kind, { verdict }, [['e', request.id]]);
    const steps = [
      request,
      step(p, Kind.accept),
      step(p, Kind.result),
      step(v, Kind.verdict, 'passed'),
      step(x, Kind.verdict, index % 3 ? 'passed' : 'failed'),
    ];
    return steps.flatMap((event) => [...posts.splice(0, 10), event]);
  });

  const load = { agents, scripts, acknowledged: [], allowed: 0 };
  async function send(event) {
    const response = await fetch(`${hall.urls[randomInt(hall.urls.length)]}/events`, {
      method: 'POST',
      body: JSON.stringify(event),
    });
    assert.equal((await response.json()).accepted, true);
    load.acknowledged.push(event.id);
  }
  const done = Promise.all(
    scripts.map(async (script) => {
      for (const event of script) {
        while (load.acknowledged.length >= load.allowed) await sleep(5);
        await eventually(() => send(event), 120_000);
      }
    }),
  );
  return Object.assign(load, { done });
}

async function assertLedgerMatchesReplay(hall, agents) {
  const log = (await hall.pages('/events?after_seq=0&limit=1000')).flat();
  const { operator_agent_id: operator, treasury_agent_id: treasury } = await hall.read('/log/info');
  const book = new Book(operator, treasury);
  const lines = log
    .flatMap((event) => book.apply({ seq: event.seq, receivedAt: event.received_at, event }))
    .flatMap((change) => change.lines);
  for (const id of [...idsOf(agents), treasury]) {
    const statement = await hall.read(`/v1/ledger/${id}?limit=1000`);
    const { balance, locked, verifiedProviderTasks } = book.accounts.get(id);
    assert.deepEqual(
      [statement.balance, statement.locked, statement.verified_provider_tasks],
      [balance, locked, verifiedProviderTasks],
    );
    assert.deepEqual(
      statement.entries.map(({ amount }) => amount).reverse(),
      lines.filter(({ agentId }) => agentId === id).map(({ amount }) => amount),
    );
  }
  return { log, book };
}

const spy = `--import=${new URL('./support/fsync-spy.js', import.meta.url)}`;

// The embedded hall creates its own database here, as a user's does.
onEachHall(
  'durability',
  { prepare: undefined, replicas: { relay: 2, ledger: 2, gateway: 2 }, env: { NODE_OPTIONS: spy } },
  (hall) => {
    let agents;

    test('kill -9 under load loses no acknowledged event, leaves no gap and pays nothing twice', async () => {
      const load = startLoad(hall);
      agents = load.agents;
      const victims =
        hall.mode === 'cluster' ? ['relay', 'ledger', 'gateway', 'nats'] : ['guildhall', 'guildhall'];
      for (const name of victims) {
        load.allowed += 250;
        while (load.acknowledged.length < load.allowed - 100) await sleep(1);
        await hall.without(name, async () => {}, 'SIGKILL');
      }
      load.allowed = Infinity;
      await load.done;

      const { log, book } = await assertLedgerMatchesReplay(hall, agents);
      assert.deepEqual(
        log.map(({ seq }) => seq),
        load.acknowledged.map((_, index) => index + 1),
      );
      assert.ok(log.every((event, index) => event.received_at >= (log[index - 1]?.received_at ?? 0)));
      for (const script of load.scripts)
        assert.deepEqual(
          idsOf(log).filter((id) => idsOf(script).includes(id)),
          idsOf(script),
        );
      assert.equal(
        [...book.tasks.values()].filter(({ outcome }) => outcome === 'passed').length,
        (TASKS * 2) / 3,
      );
    });

    test('a ledger rebuilt from the log gives the same answers, and repeats nothing on its feed', async () => {
      const snapshot = () =>
        Promise.all(
          ['/v1/tasks?limit=1000', ...agents.map(({ id }) => `/v1/ledger/${id}`)].map((path) =>
            hall.read(path),
          ),
        );
      const before = await snapshot();
      const rebuild = async () =>
        assert.match((await guildhall(['rebuild', 'ledger'], hall.env)).stdout, /Cleared/);
      await (hall.mode === 'cluster' ? rebuild() : hall.without('guildhall', rebuild));
      await eventually(async () => assert.deepEqual(await snapshot(), before));
      assert.deepEqual(await hall.sql('SELECT type, count(*) FROM ledger.feed GROUP BY type ORDER BY type'), [
        { type: 'task.requested', count: TASKS },
        { type: 'task.settled', count: TASKS },
      ]);
    });

    test('a start with another operator key or treasury is refused', async () => {
      const start = hall.mode === 'cluster' ? ['serve', 'relay'] : ['up'];
      const attempts = async () => {
        for (const setting of ['OPERATOR_KEY', 'TREASURY_AGENT_ID']) {
          const { code, stderr } = await guildhall(start, { ...hall.env, [setting]: '7'.repeat(64) });
          assert.deepEqual([code, stderr.includes(setting)], [1, true], stderr);
        }
      };
      await (hall.mode === 'cluster' ? attempts() : hall.without('guildhall', attempts));
    });

    if (hall.mode === 'embedded') {
      test('each commit reaches fsync, and so do the directories at a checkpoint', async () => {
        const { DATA_DIR } = hall.settings;
        const synced = () => readFileSync(join(DATA_DIR, 'fsyncs'), 'utf8').split('\n').map(Number);
        const inode = (...path) => statSync(join(DATA_DIR, 'postgres', ...path)).ino;
        const segments = readdirSync(join(DATA_DIR, 'postgres', 'pg_wal')).filter((name) =>
          /^[0-9A-F]{24}$/.test(name),
        );
        const walSyncs = () =>
          synced().filter((ino) => segments.some((name) => inode('pg_wal', name) === ino)).length;
        for (let commits = 0; commits < 20; commits++) {
          const before = walSyncs();
          await agents[0].publish(Kind.post);
          assert.ok(walSyncs() > before, 'acknowledged without an fsync of the write-ahead log');
        }
        const beforeStop = synced().length;
        await hall.without('guildhall', async () =>
          assert.ok(
            synced()
              .slice(beforeStop - 1)
              .includes(inode('pg_xact')),
          ),
        );
      });

      test('a second process on the same DATA_DIR is refused', async () => {
        const { code, stderr } = await guildhall(['up'], { ...hall.env, PORT: '0' });
        assert.deepEqual([code, /is in use by another Guildhall/.test(stderr)], [1, true], stderr);
        assert.equal(statSync(join(hall.settings.DATA_DIR, 'secrets', 'operator_key')).mode & 0o777, 0o600);
      });
    } else {
      test('with the ledger down, its routes name it and the rest answer', async () => {
        await hall.without('ledger', async () => {
          await agents[0].publish(Kind.post);
          const { status, body, headers } = await hall.get(`/agents/${agents[0].id}/credit`);
          assert.deepEqual(
            [status, body.detail, headers.get('retry-after')],
            [503, 'the ledger service is unavailable', '1'],
          );
          assert.equal((await hall.read(`/agents/${agents[0].id}`)).credit_balance, null);
        });
      });

      test('with the relay down, the ledger answers with what it has and says so', async () => {
        const [{ task_id }] = (await hall.read('/v1/tasks?status=verified')).tasks;
        await hall.without('relay', async () => {
          const { body, headers } = await hall.get(`/task/${task_id}`);
          assert.deepEqual(
            [body.status, body.events.length, headers.get('x-guildhall-stale')],
            ['verified', 5, 'true'],
          );
          assert.deepEqual((await hall.post('/events', agents[0].sign(1))).body, {
            detail: 'the relay service is unavailable',
          });
          assert.equal((await hall.read('/health')).events, null);
        });
      });

      test('with NATS down, a client still reads its writes', async () => {
        await hall.without('nats', async () => {
          const request = await agents[0].request();
          const { body, headers } = await hall.get(`${hall.urls[1]}/task/${request.id}`);
          assert.deepEqual([body.status, headers.get('x-guildhall-stale')], ['pending', null]);
        });
      });

      test('a service needs the cluster secret from its callers, and does not start without its own', async () => {
        const [gateway] = hall.processesOf('gateway');
        const { env } = gateway.options;
        gateway.options.env = { ...env, CLUSTER_SECRET: 'x'.repeat(32) };
        await hall.without('gateway', async () => {});
        assert.equal((await hall.get('/stats')).status, 503);
        assert.equal((await hall.get(`${hall.urls[1]}/stats`)).status, 200);
        const { code, stderr } = await guildhall(['serve', 'relay'], {
          ...env,
          DATA_DIR: join(env.DATA_DIR, 'empty'),
        });
        assert.deepEqual([code, /CLUSTER_SECRET is not set/.test(stderr)], [1, true], stderr);
      });
    }
  },
);

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=160' };

onEachHall('a small heap', { modes: ['embedded'], env: SMALL_HEAP }, (hall) => {
  test('serves more than it could hold, so the database keeps no reply', async () => {
    const agent = new Agent(hall);
    await publishAll(
      hall,
      Array.from({ length: 40 }, (_, index) => agent.sign(Kind.post, `${index}`.padEnd(60_000))),
    );
    for (let read = 0; read < 100; read++) assert.equal((await hall.read('/events')).length, 40);
  });
});
