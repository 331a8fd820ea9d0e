import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type Json, onEachHall } from './support/hall.js';
import { hang, MockServer } from './support/mock-server.js';
import { callsTo, proxiedAgent, tokenWith } from './support/proxied.js';
import { eventually } from './support/wait.js';

const NO_HEALTH = { uptime_pct_24h: null, last_status: null, last_latency_ms: null, last_checked_at: null };
const HOUR_MS = 3_600_000;

const sum = (buckets: Json[], field: string) => buckets.reduce((total, bucket) => total + bucket[field], 0);

onEachHall('reports and metrics', { replicas: { gateway: 2, registry: 2 } }, (hall) => {
  const report = (id: string, fields: object = {}, headers?: Record<string, string>) =>
    hall.post(`/agents/${id}/report`, { latency_ms: 10, status: 'success', ...fields }, headers);

  test('with no calls, counts are 0 and rates are null', async () => {
    const { invocations, top_agents } = await hall.read('/metrics');
    assert.deepEqual(invocations, {
      ...{ last_24h: 0, last_7d: 0, last_30d: 0, unauthenticated_24h: 0, mode_breakdown: {} },
      ...{
        success_rate_24h_pct: null,
        avg_latency_ms_24h: null,
        p50_latency_ms_24h: null,
        p95_latency_ms_24h: null,
      },
    });
    assert.deepEqual(top_agents, []);
    assert.deepEqual(await hall.read('/v1/metrics/timeseries'), { hours: 24, agent_id: null, series: [] });
  });

  test('reports show in the next read of every figure', async () => {
    const [busy, quiet] = [
      await proxiedAgent(hall, { name: 'Busy' }),
      await proxiedAgent(hall, { name: 'Quiet' }),
    ];
    for (const latency_ms of [1001, 100.4, 3007, 200]) await report(busy, { latency_ms });
    await report(busy, { latency_ms: 50, status: 'error' }, hall.admin);
    await report(busy, { latency_ms: 30_000, status: 'timeout' });
    await report(quiet, { latency_ms: 2 });

    const { invocations, health, ...agent } = await hall.read(`/metrics/agents/${busy}`);
    const { hourly_last_24h, ...figures } = invocations;
    assert.deepEqual([agent, health], [{ id: busy, name: 'Busy', status: 'active' }, NO_HEALTH]);
    assert.deepEqual(figures, {
      ...{
        last_24h: 6,
        last_7d: 6,
        successes_24h: 4,
        errors_24h: 1,
        timeouts_24h: 1,
        unauthenticated_24h: 5,
      },
      ...{ success_rate_pct: 66.7, success_rate_7d_pct: 66.7, avg_latency_ms: 5726 },
      ...{ p50_latency_ms: 1001, p95_latency_ms: 3007, p99_latency_ms: 3007 },
    });
    assert.match(hourly_last_24h[0].hour, /^\d{4}-\d\d-\d\dT\d\d:00:00Z$/);
    assert.equal(sum(hourly_last_24h, 'successes'), 4);

    const metrics = await hall.read('/v1/metrics');
    assert.deepEqual(metrics.invocations, {
      ...{ last_24h: 7, last_7d: 7, last_30d: 7, unauthenticated_24h: 6, mode_breakdown: { sdk: 7 } },
      ...{
        success_rate_24h_pct: 71.4,
        avg_latency_ms_24h: 4909,
        p50_latency_ms_24h: 200,
        p95_latency_ms_24h: 3007,
      },
    });
    assert.deepEqual(metrics.top_agents, [
      { id: busy, name: 'Busy', invocations_24h: 6, avg_latency_ms: 5726, success_rate_pct: 66.7 },
      { id: quiet, name: 'Quiet', invocations_24h: 1, avg_latency_ms: 2, success_rate_pct: 100 },
    ]);

    const { hours, series } = await hall.read(`/metrics/timeseries?hours=9999&agent_id=${busy}`);
    assert.deepEqual(
      [hours, ...['total', 'errors', 'timeouts'].map((field) => sum(series, field))],
      [720, 6, 1, 1],
    );
    assert.deepEqual((await hall.read('/metrics/timeseries?agent_id=no%00body')).series, []);
  });

  test('concurrent reports on any replica are each counted once, and at once', async () => {
    const id = await proxiedAgent(hall);
    const earlier = (await hall.read('/metrics')).invocations.last_24h;
    const urls = hall.mode === 'cluster' ? hall.urls : [hall.url];
    let told = 0;
    await Promise.all(
      Array.from({ length: 120 }, async (_, index) => {
        const [here, there] = [urls[index % urls.length], urls[(index + 1) % urls.length]];
        await hall.post(`${here}/agents/${id}/report`, { latency_ms: index, status: 'success' });
        const atLeast = earlier + ++told;
        assert.ok((await hall.read(`${there}/metrics`)).invocations.last_24h >= atLeast);
      }),
    );
    assert.equal((await hall.read('/metrics')).invocations.last_24h, earlier + 120);
    const pages = await hall.pages(`/agents/${id}/invocations`);
    assert.deepEqual(
      pages.map(({ total }) => total),
      [50, 50, 20],
    );
    assert.equal(
      new Set(pages.flatMap(({ invocations }) => invocations.map(({ id }: Json) => id))).size,
      120,
    );
  });

  test('the census follows each change, and leaves deleted agents out', async () => {
    const start = (await hall.read('/metrics')).registry;
    const ids = [];
    for (const [name, status] of [
      ['Slow', 'degraded'],
      ['Off', 'inactive'],
      ['Gone', 'active'],
    ]) {
      ids.push(await proxiedAgent(hall, { name }));
      await hall.request('PUT', `/agents/${ids.at(-1)}`, { status }, hall.admin);
    }
    const [slow = '', , gone = ''] = ids;
    await Promise.all([report(slow), report(gone)]);
    await hall.request('DELETE', `/agents/${gone}`, undefined, hall.admin);
    await hall.post('/v1/mcp', { name: 'Files', description: 'Reads files', transport: 'stdio' }, hall.admin);

    const { registry, health, top_agents } = await hall.read('/metrics');
    assert.deepEqual(registry, {
      ...start,
      agents_total: start.agents_total + 2,
      agents_degraded: 1,
      agents_inactive: 1,
      mcp_servers: 1,
    });
    assert.deepEqual(
      [health.agents_up, health.agents_down, health.agents_down_list],
      [start.agents_active, 2, ['Off', 'Slow']],
    );
    assert.deepEqual(
      top_agents.map(({ name }: Json) => name),
      ['Proxied', 'Busy', 'Quiet', 'Slow'],
    );
  });

  test('registry fault 14: values are bounded, and a report without a token is marked', async () => {
    const id = await proxiedAgent(hall);
    for (const fields of [
      { latency_ms: 1e15 },
      { latency_ms: -1 },
      { latency_ms: '5' },
      { status: 'fine' },
      { request_size: 1e30 },
      { response_size: 1.5 },
    ]) {
      const { status, body } = await report(id, fields);
      assert.deepEqual([status, body.error.split(':')[0]], [400, Object.keys(fields)[0]]);
    }
    for (const headers of [{}, { authorization: 'Bearer unknown' }, await tokenWith(hall, 'read')])
      await report(id, { request_size: null, error_msg: null }, headers as Record<string, string>);
    assert.deepEqual(
      (await callsTo(hall, id)).map(({ authenticated }) => authenticated),
      [false, false, true],
    );
  });

  test("registry fault 19: a reported error keeps its words, but no URL's secrets", async () => {
    const id = await proxiedAgent(hall);
    const error_msg =
      'POST https://bob:pa55@agent.test/run?key=s3cr3t failed. Why? Retries exceeded with url: /run?key=s3cr3t (refused)';
    const { body } = await report(
      id,
      { status: 'error', error_msg, request_size: 7, caller_agent_id: 'x' },
      { 'X-Caller-ID': 'hidden' },
    );
    await report(id, { error_msg: `\0\ud800${'é'.repeat(5000)}` });
    const [masked, cut] = await callsTo(hall, id);
    assert.deepEqual(
      [masked.id, masked.error_msg, masked.payload_size, masked.caller_agent_id],
      [
        body.invocation_id,
        'POST https://agent.test/run?redacted failed. Why? Retries exceeded with url: /run?redacted (refused)',
        7,
        'x',
      ],
    );
    assert.doesNotMatch(JSON.stringify(masked), /hidden/);
    assert.equal(cut.error_msg, `\uFFFD\uFFFD${'é'.repeat(998)}`);
  });

  test('registry fault 35: a bad parameter is a 400, and an unknown agent a 404', async () => {
    const id = await proxiedAgent(hall);
    for (const path of [
      `/agents/${id}/invocations?limit=abc`,
      `/agents/${id}/invocations?cursor=x`,
      '/metrics/timeseries?hours=abc',
    ])
      assert.equal((await hall.get(path)).status, 400, path);
    assert.equal((await hall.post(`/agents/${id}/report`, 'null')).status, 400);
    for (const unknown of ['nobody', 'no%00body']) {
      const answers = [
        hall.get(`/agents/${unknown}/invocations`),
        hall.get(`/metrics/agents/${unknown}`),
        report(unknown),
      ];
      assert.deepEqual(
        (await Promise.all(answers)).map(({ status }) => status),
        [404, 404, 404],
      );
    }
  });

  if (hall.mode === 'cluster') {
    test("an agent's figures are served while the health checker is down", async () => {
      const id = await proxiedAgent(hall);
      await report(id);
      const { body, headers } = await hall.without('health-checker', () => hall.get(`/metrics/agents/${id}`));
      assert.deepEqual(
        [body.invocations.last_24h, body.health, headers.get('x-guildhall-stale')],
        [1, NO_HEALTH, 'true'],
      );
    });

    test('an answer is not lost when its record is, and the receipt says so', async (t) => {
      const mock = await new MockServer(hang).start();
      t.after(() => mock.stop());
      const id = await proxiedAgent(hall, { endpoint_url: mock.url });
      const reached = new Promise<() => void>((resolve) => {
        mock.behaviour = (res) => resolve(() => res.end('{"paid":true}'));
      });
      const answer = hall.post(`/agents/${id}/tasks`, {});
      const finish = await reached;
      const { status, body } = await hall.without('registry', () => {
        finish();
        return answer;
      });
      assert.deepEqual([status, body.paid, body._agennect.invocation_id], [200, true, null]);
    });
  }

  test('figures survive a restart, and calls leave each window as it passes', async () => {
    const total = (await eventually(() => hall.read('/metrics'))).invocations.last_30d;
    await hall.sql('UPDATE registry.invocation_clock SET tick = $1', [(Date.now() + 25 * HOUR_MS) * 1000]);
    const { invocations, top_agents } = await hall.read('/metrics');
    assert.ok(total > 0);
    assert.deepEqual(
      [invocations.last_24h, invocations.p50_latency_ms_24h, invocations.last_7d, top_agents],
      [0, null, total, []],
    );
    assert.deepEqual((await hall.read('/metrics/timeseries')).series, []);
    assert.equal(sum((await hall.read('/metrics/timeseries?hours=26')).series, 'total'), total);
  });
});
