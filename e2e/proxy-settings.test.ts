import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { A2aAgent } from './support/a2a-agent.js';
import { onEachHall } from './support/hall.js';
import { hang, MockServer } from './support/mock-server.js';
import { answering, outcomesOf, proxiedAgent, sendMessage, tokenWith } from './support/proxied.js';
import { eventually } from './support/wait.js';

const BASE = 'https://hub.example/x';
const REPORT = { latency_ms: 10, status: 'success' };

const [allowed, other] = [await new MockServer().start(), await new MockServer().start()];
after(() => Promise.all([allowed.stop(), other.stop()]));

const env = {
  REGISTRY_URL: BASE,
  OUTBOUND_ALLOW: allowed.url,
  REPORT_RATE_LIMIT: '2',
  PROXY_MAX_CALLS: '4',
};

onEachHall('the proxy and reports under tight settings', { modes: ['embedded'], env }, (hall) => {
  test('interop 1: every URL in the card is our proxy, and calls reach the deep path', async (t) => {
    const real = await new A2aAgent().start();
    t.after(() => real.stop());
    const imported = await hall.post('/v1/agents/import', { url: real.cardUrl }, hall.admin);
    assert.equal(imported.status, 201, imported.text);
    const { id } = imported.body;
    await hall.request('PUT', `/agents/${id}`, { proxy_enabled: true }, hall.admin);

    const card = await hall.read(`/agents/${id}/.well-known/agent-card.json`);
    const urls = [card, ...card.supportedInterfaces, ...(card.additionalInterfaces ?? [])].map(
      ({ url }) => url,
    );
    assert.deepEqual([...new Set(urls)], [`${BASE}/agents/${id}/a2a`]);
    const { body } = await hall.post(`/agents/${id}/a2a`, sendMessage('hi'), { 'A2A-Version': '1.0' });
    assert.equal(body.result.task.artifacts[0].parts[0].text, 'echo: hi');
    assert.deepEqual(
      real.requests.map(({ url }) => url),
      ['/deep/rpc'],
    );
  });

  test('interop 7, registry fault 16: a redirect is neither followed nor passed on', async () => {
    allowed.behaviour = answering(307, `see ${other.url}`, { location: other.url });
    const id = await proxiedAgent(
      hall,
      { endpoint_url: allowed.url, auth_type: 'apikey' },
      await tokenWith(hall, 'write'),
    );
    for (const route of ['tasks', 'a2a']) {
      const { status, headers, text } = await hall.post(
        `/agents/${id}/${route}`,
        {},
        { 'X-Agent-Auth': 'k3y' },
      );
      assert.deepEqual([status, headers.get('location')], [502, null]);
      assert.match(text, /HTTP 307, and redirects are not followed/);
    }
    assert.deepEqual([allowed.received.length, other.received.length], [2, 0]);
  });

  test('interop 7: the proxy dials no address that the guard refuses, and names the setting', async () => {
    const writer = await tokenWith(hall, 'write');
    const id = await proxiedAgent(
      hall,
      { endpoint_url: other.url.replace('127.0.0.1', 'localhost') },
      writer,
    );
    for (const route of ['tasks', 'a2a']) {
      const { status, text } = await hall.post(`/agents/${id}/${route}`, {});
      assert.equal(status, 502);
      assert.match(text, /OUTBOUND_ALLOW/);
    }
    assert.equal(other.received.length, 0);
  });

  test("on /a2a, bytes and statuses pass unchanged, and an agent's page cannot run as ours", async () => {
    const page = '<script>steal()</script>';
    allowed.behaviour = answering(429, page, { 'content-type': 'text/html', 'retry-after': '7' });
    const id = await proxiedAgent(hall, { endpoint_url: allowed.url });
    const { status, text, headers } = await hall.post(`/agents/${id}/a2a`, '{ "a" :\t1e3 }');
    assert.deepEqual(
      [allowed.received.at(-1)?.body, status, text, headers.get('retry-after')],
      ['{ "a" :\t1e3 }', 429, page, '7'],
    );
    assert.match(headers.get('content-security-policy') ?? '', /^sandbox/);
  });

  test('one hanging agent cannot take all the room, and the whole is bounded too', async () => {
    allowed.behaviour = hang;
    allowed.received.length = 0;
    const callers = new AbortController();
    const ids = await Promise.all(
      Array.from({ length: 5 }, () => proxiedAgent(hall, { endpoint_url: allowed.url })),
    );
    const [first = '', , , , last = ''] = ids;
    const refusalFor = async (id: string) => {
      const { status, headers, body } = await hall.post(`/agents/${id}/tasks`, {});
      assert.deepEqual([status, headers.get('retry-after')], [503, '1']);
      return body.error;
    };
    for (const [index, id] of ids.slice(0, 4).entries()) {
      fetch(`${hall.url}/agents/${id}/tasks`, { method: 'POST', body: '{}', signal: callers.signal }).catch(
        () => {},
      );
      await eventually(() => assert.equal(allowed.received.length, index + 1));
      if (id === first) assert.match(await refusalFor(first), /this agent has its full share/);
    }
    assert.match(await refusalFor(last), /all that it can/);

    callers.abort();
    allowed.behaviour = 200;
    await eventually(async () => assert.equal((await hall.post(`/agents/${first}/tasks`, {})).status, 200));
    assert.equal((await outcomesOf(hall, first)).length, 2);
  });

  test("registry fault 14: each caller's reports are rate-limited, but not the owner's", async () => {
    const owner = await tokenWith(hall, 'write');
    const id = await proxiedAgent(hall, {}, owner);
    const statusesOf = async (headers: Record<string, string>) => {
      const answers = await Promise.all(
        [1, 2, 3].map(() => hall.post(`/agents/${id}/report`, REPORT, headers)),
      );
      assert.ok(answers.every(({ status, headers }) => status === 200 || headers.has('retry-after')));
      return answers.map(({ status }) => status).sort();
    };
    for (const caller of [{}, { 'x-forwarded-for': '203.0.113.9' }, await tokenWith(hall, 'read')])
      assert.deepEqual(await statusesOf(caller as Record<string, string>), [200, 200, 429]);
    assert.deepEqual(await statusesOf(owner), [200, 200, 200]);
  });

  const restartWith = (settings: object) =>
    hall.without('guildhall', async () => {
      for (const child of hall.processesOf('guildhall')) Object.assign(child.options.env, settings);
    });

  test('registry fault 14: with REPORTS_NEED_TOKEN, an anonymous report is refused', async () => {
    await restartWith({ REPORTS_NEED_TOKEN: '1' });
    const id = await proxiedAgent(hall);
    assert.equal((await hall.post(`/agents/${id}/report`, REPORT)).status, 401);
    assert.equal(
      (await hall.post(`/agents/${id}/report`, REPORT, await tokenWith(hall, 'read'))).status,
      200,
    );
    assert.deepEqual(await outcomesOf(hall, id), ['success']);
  });

  test('registry fault 15: a private hall keeps the proxy, reports and figures to token holders', async () => {
    await restartWith({ REPORTS_NEED_TOKEN: '0', PRIVATE: '1' });
    allowed.behaviour = answering(200);
    const id = await proxiedAgent(hall, { endpoint_url: allowed.url });
    const statusesOf = async (headers: Record<string, string>) => {
      const statuses = [];
      for (const route of ['tasks', 'a2a', 'report'])
        statuses.push((await hall.post(`/agents/${id}/${route}`, REPORT, headers)).status);
      for (const path of [
        `/agents/${id}/invocations`,
        '/metrics',
        `/metrics/agents/${id}`,
        '/metrics/timeseries',
      ])
        statuses.push((await hall.get(path, headers)).status);
      return [...new Set(statuses)];
    };
    assert.deepEqual(await statusesOf({}), [401]);
    assert.deepEqual(await statusesOf(await tokenWith(hall, 'read')), [200]);
  });
});
