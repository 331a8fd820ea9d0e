import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent } from './support/agent.js';
import { gapsOf, register, registerMany } from './support/fleet.js';
import { onEachHall } from './support/hall.js';
import { hang, mockFor } from './support/mock-server.js';
import { Receiver } from './support/receiver.js';
import { eventually } from './support/wait.js';
import { watching } from './support/watching.js';

const CHECKER = 'health-checker';
const TIMEOUT_MS = 4000;
const env = {
  HEALTH_CHECK_INTERVAL: '500',
  HEALTH_CHECK_TIMEOUT: `${TIMEOUT_MS}`,
  CARD_REFRESH_INTERVAL: '500',
};

onEachHall('health checks', { replicas: { [CHECKER]: 2 }, env }, (hall) => {
  const { healthOf, statusOf, change, remove, listed, until, reaches, checked, watched } = watching(hall);

  describe('side by side', { concurrency: true }, () => {
    test('registry fault 5, registry fault 26: a stopped agent goes down, recovers unaided, and both are events', async (t) => {
      const receiver = await Receiver.subscribe(t, hall, ['*']);
      const { server, id } = await watched(t);
      await reaches(id, 'up');
      await server.stop();
      const { checks, last_seen } = await reaches(id, 'down');
      assert.deepEqual(
        checks.slice(0, 3).map(({ status }) => status),
        ['down', 'down', 'down'],
      );
      assert.equal(last_seen, checks.find(({ status }) => status !== 'down').checked_at);
      assert.equal(await statusOf(id), 'inactive');
      assert.ok((await listed('?state=down')).some(({ agent_id }) => agent_id === id));

      await checked(id, checks.length + 2);
      await server.start();
      await reaches(id, 'up');
      assert.equal(await statusOf(id), 'active');
      const events = (await receiver.drained()).filter(({ data }) => data.target_id === id);
      assert.deepEqual(
        events.map(({ event }) => event),
        ['agent.create', 'agent.down', 'agent.up'],
      );
      assert.match(events[1].data.after.error, /ECONNREFUSED/);
    });

    test('two failures in a row count against uptime, but take no agent down', async (t) => {
      const statuses = [200, 500, 503, 200, 500, 500];
      const { server, id } = await watched(t, (res) => res.writeHead(statuses.shift() ?? 200).end());
      const { checks, total_checks, uptime_pct } = await checked(id, 7);
      assert.deepEqual(
        checks
          .map(({ error_msg }) => error_msg)
          .reverse()
          .slice(0, 7),
        [null, 'HTTP 500', 'HTTP 503', null, 'HTTP 500', 'HTTP 500', null],
      );
      const ups = checks.filter(({ status }) => status === 'up').length;
      assert.deepEqual(
        [total_checks, uptime_pct],
        [checks.length, Number(((100 * ups) / checks.length).toFixed(2))],
      );
      assert.equal((await hall.read(`/admin/audit?action=agent.down&target_id=${id}`, hall.admin)).total, 0);
      const [{ method, path, headers }] = server.received;
      assert.deepEqual([method, path, headers.authorization], ['GET', '/rpc', undefined]);

      const paged = (await hall.pages(`/v1/agents/${id}/health?limit=3`)).flatMap((page) => page.checks);
      assert.deepEqual(paged.slice(-checks.length), checks);
    });

    test('registry fault 6: a deleted or deactivated agent is left alone until it is restored', async (t) => {
      const [deleted, deactivated, clock] = await Promise.all([watched(t), watched(t), watched(t)]);
      const intervalsPass = async () => checked(clock.id, (await healthOf(clock.id)).total_checks + 3);
      await Promise.all([reaches(deleted.id, 'up'), reaches(deactivated.id, 'up')]);
      await Promise.all([remove(deleted.id), change(deactivated.id, { status: 'inactive' })]);
      assert.equal((await healthOf(deleted.id)).not_checked, 'the agent is deleted');
      await intervalsPass();
      for (const { server } of [deleted, deactivated]) server.received.length = 0;
      await intervalsPass();
      assert.deepEqual([deleted.server.received, deactivated.server.received], [[], []]);
      assert.equal(await statusOf(deactivated.id), 'inactive');
      const ids = (await listed()).map(({ agent_id }) => agent_id);
      assert.deepEqual([ids.includes(deleted.id), ids.includes(deactivated.id)], [false, true]);

      await change(deleted.id, { status: 'active' });
      await eventually(() => assert.ok(deleted.server.received.length > 0));
    });

    test('registry fault 30: a 404 is up unless a status is expected, and a health URL replaces the endpoint', async (t) => {
      const { server, id } = await watched(t, (res, { path }) =>
        res.writeHead(path === '/live' ? 204 : 404).end(),
      );
      await reaches(id, 'up');
      await change(id, { health_expected_status: 204 });
      assert.equal((await reaches(id, 'down')).checks[0].error_msg, 'HTTP 404');
      await change(id, { health_url: `${server.url}/live` });
      await reaches(id, 'up');
      assert.equal(await statusOf(id), 'active');
    });

    test('registry fault 30: an agent slower than the interval is degraded, and its probes never overlap', async (t) => {
      const delayMs = TIMEOUT_MS / 2 + 100;
      const { server, id } = await watched(t, (res) => sleep(delayMs).then(() => res.end()));
      const { uptime_pct } = await until(
        id,
        ({ state, total_checks }) => state === 'degraded' && total_checks >= 2,
      );
      assert.deepEqual([uptime_pct, await statusOf(id)], [0, 'degraded']);
      assert.ok(gapsOf(server.received.map(({ at }) => at)).every((gap) => gap > TIMEOUT_MS / 2));
      server.behaviour = 200;
      await reaches(id, 'up');
    });

    test('registry fault 30: an agent with no endpoint is unknown, not up', async () => {
      const id = await register(hall);
      assert.deepEqual(await healthOf(id), {
        agent_id: id,
        name: 'Watched',
        state: 'unknown',
        not_checked: 'the agent has no endpoint',
        uptime_pct: null,
        total_checks: 0,
        last_seen: null,
        checks: [],
      });
    });

    test('interop 5: a new agent is unknown until its first check, which twenty hanging agents do not delay', async (t) => {
      let ended = 0;
      const hanging = await mockFor(t, (res) => res.on('close', () => ended++));
      const ids = await registerMany(hall, 20, () => ({ endpoint_url: hanging.url }));
      t.after(() => Promise.all(ids.map(remove)));
      const { state, uptime_pct } = await healthOf(ids[0]);
      assert.deepEqual([state, uptime_pct], ['unknown', null]);

      const endedByThen = [];
      const { id } = await watched(t, (res) => res.end(`${endedByThen.push(ended)}`));
      await reaches(id, 'up');
      assert.ok(endedByThen[0] < 20);
      assert.match((await checked(ids[0], 1)).checks[0].error_msg, /did not answer within 4000 ms/);
    });

    test('registry fault 16, interop 7: a probe follows no redirect', async (t) => {
      const elsewhere = await mockFor(t);
      const { id } = await watched(t, (res) => res.writeHead(307, { location: elsewhere.url }).end());
      assert.equal((await checked(id, 2)).checks[0].error_msg, 'HTTP 307: redirects are not followed');
      assert.deepEqual(elsewhere.received, []);
    });

    test('an address that the hall may not dial leaves its agent unknown, and names the setting', async (t) => {
      const server = await mockFor(t);
      const { token } = (await hall.post('/admin/tokens', { name: 'writer', scope: 'write' }, hall.admin))
        .body;
      const id = await register(hall, { endpoint_url: server.url }, { authorization: `Bearer ${token}` });
      t.after(() => remove(id));
      const { state, total_checks } = await until(id, ({ not_checked }) =>
        /OUTBOUND_ALLOW/.test(not_checked),
      );
      assert.deepEqual(
        [state, total_checks, await statusOf(id), server.received],
        ['unknown', 0, 'active', []],
      );
    });

    test('an agent restored from another registry has its health under its own id', async () => {
      const agent = { name: 'Old', provider: 'Tests', description: 'Old', created_at: '2026-01-31 12:00:00' };
      await hall.request('PUT', '/v1/admin/import/agents/Old.Agent_1', agent, hall.admin);
      assert.equal((await healthOf('Old.Agent_1')).name, 'Old');
    });

    test('an answer counts at its headers, whatever its body does', async (t) => {
      const { id } = await watched(t, (res) =>
        res.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders(),
      );
      assert.equal((await checked(id, 1)).checks.at(-1).error_msg, null);
    });

    test('a probe of an address that has since changed counts for nothing', async (t) => {
      const [{ server, id }, moved] = await Promise.all([watched(t, hang), mockFor(t)]);
      await eventually(() => assert.equal(server.received.length, 1));
      await change(id, { endpoint_url: moved.url });
      const { total_checks } = await reaches(id, 'up');
      await server.stop();
      const { checks } = await checked(id, total_checks + 2);
      assert.doesNotMatch(JSON.stringify(checks), /cannot reach/);
    });

    test('an owner who sets a down agent active does not hide it from the next probes', async (t) => {
      const { id } = await watched(t, 500);
      await reaches(id, 'down');
      await change(id, { status: 'active' });
      await eventually(async () => assert.equal(await statusOf(id), 'inactive'));
    });

    test('an imported card is fetched again unasked, and one that fails keeps its listing', async (t) => {
      let name = 'Alpha';
      const server = await mockFor(t, (res) => {
        const card = {
          name,
          description: 'An agent whose card changes.',
          version: '1.0.0',
          url: server.url,
          skills: [],
        };
        res.writeHead(name ? 200 : 503, { 'content-type': 'application/json' }).end(JSON.stringify(card));
      });
      const { status, text, body } = await hall.post(
        '/v1/agents/import',
        { url: `${server.url}/card.json` },
        hall.admin,
      );
      assert.equal(status, 201, text);
      t.after(() => remove(body.id));
      const fetches = () => server.received.filter(({ path }) => path === '/card.json').length;

      name = '';
      const before = fetches();
      await eventually(() => assert.ok(fetches() > before + 1));
      assert.equal((await hall.read(`/agents/${body.id}`)).name, 'Alpha');
      name = 'Beta';
      await until(body.id, (health) => health.name === 'Beta');
    });

    test('the list gives each agent once, with at most its last 24 checks, and metrics give a summary', async (t) => {
      // Failures are checked again quickly, so this gathers checks sooner.
      const { server, id } = await watched(t, (res) =>
        res.writeHead(server.received.length % 3 ? 500 : 200).end(),
      );
      await checked(id, 25);
      await change(id, { status: 'inactive' });
      const health = await healthOf(id);
      const agents = await listed('?limit=7');
      const ids = agents.map(({ agent_id }) => agent_id);
      assert.deepEqual(ids, [...new Set(ids)].sort());
      assert.deepEqual(agents[ids.indexOf(id)], { ...health, checks: health.checks.slice(0, 24) });

      const [last] = health.checks;
      assert.deepEqual((await hall.read(`/metrics/agents/${id}`)).health, {
        uptime_pct_24h: health.uptime_pct,
        last_status: last.status,
        last_latency_ms: last.latency_ms,
        last_checked_at: last.checked_at,
      });
    });
  });

  test('an unknown id is a 404, a bad query a 400, and a key is a network agent', async () => {
    for (const id of ['nobody-0000', '%00', 'a'.repeat(3000)]) {
      const { status, body } = await hall.get(`/agents/${id}/health`);
      assert.deepEqual([status, body], [404, { error: 'agent not found' }]);
    }
    const cursor = Buffer.from('["\\u0000"]').toString('base64url');
    for (const query of ['state=well', 'limit=abc', `cursor=${cursor}`])
      assert.equal((await hall.get(`/v1/health?${query}`)).status, 400, query);
    const agent = new Agent(hall);
    await agent.publish(1);
    assert.equal('total_checks' in (await healthOf(agent.id)), false);
  });

  test('a down agent recovers after a crash, and checks older than a day are gone', async (t) => {
    const { server, id } = await watched(t, 500);
    await reaches(id, 'down');
    await hall.sql(
      `UPDATE health_checker.checks SET checked_at = checked_at - interval '25 hours' WHERE agent_id = $1 AND checks_before < 2`,
      [id],
    );
    await hall.without(CHECKER, async () => (server.behaviour = 200), 'SIGKILL');
    const { checks, total_checks } = await reaches(id, 'up');
    assert.equal(total_checks, checks.length);
    assert.equal(await statusOf(id), 'active');
    const old = `SELECT 1 FROM health_checker.checks WHERE checked_at < now() - interval '1 day'`;
    if (hall.mode === 'cluster') assert.deepEqual(await hall.sql(old), []);
  });

  if (hall.mode !== 'cluster') return;

  test('a start with a shorter interval does not wait out the longer one', async (t) => {
    const { id } = await watched(t);
    await reaches(id, 'up');
    await hall.without(CHECKER, () =>
      hall.sql(`UPDATE health_checker.agents SET due_at = now() + interval '1 day' WHERE id = $1`, [id]),
    );
    await checked(id, (await healthOf(id)).total_checks + 1);
  });

  test('an agent that fails while the registry is down is reported when it is back', async (t) => {
    const { server, id } = await watched(t);
    await reaches(id, 'up');
    await hall.without('registry', async () => {
      server.behaviour = 500;
      await reaches(id, 'down');
    });
    await eventually(async () => assert.equal(await statusOf(id), 'inactive'));
  });
});
