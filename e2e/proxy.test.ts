import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { after, before, describe, test } from 'node:test';
import { testOfficialSdks } from './proxy-sdks.js';
import { type Json, onEachHall } from './support/hall.js';
import { type Behaviour, hang, MockServer } from './support/mock-server.js';
import { answering, callsTo, outcomesOf, proxiedAgent, sendMessage, tokenWith } from './support/proxied.js';
import { eventually } from './support/wait.js';

const TRACE = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
const ROUTES = ['tasks', 'a2a'];

const event = (state: string) => `data: ${JSON.stringify({ status: { state } })}\n\n`;

onEachHall('the proxy', {}, (hall) => {
  const mock = new MockServer();
  before(() => mock.start());
  after(() => mock.stop());

  const agentThat = (behaviour: Behaviour, fields: object = {}) => {
    mock.behaviour = behaviour;
    mock.received.length = 0;
    return proxiedAgent(hall, { endpoint_url: `${mock.url}/run`, ...fields });
  };
  const post = (path: string, body: unknown, signal?: AbortSignal) =>
    fetch(hall.url + path, { method: 'POST', body: JSON.stringify(body), signal });

  /** Starts a call that the mock agent answers with a stream, and gives both ends of it. */
  async function openStream(route: string, fields: object = {}) {
    let source!: ServerResponse;
    const id = await agentThat((res) => {
      source = res.writeHead(200, { 'content-type': 'text/event-stream' });
      source.write(event('working'));
    }, fields);
    const response = await post(`/agents/${id}/${route}`, sendMessage('go'));
    assert.equal(response.headers.get('content-type'), 'text/event-stream');
    const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
    assert.equal((await reader.read()).value, event('working'));
    return { id, source, reader };
  }

  describe('tasks', () => {
    test("a task reaches the agent with an id, and the agent's answer comes back with a receipt", async () => {
      const answer = '{"status":{"state":"completed"},"n":12345678901234567890,"text":"天気"}';
      const id = await agentThat(answering(200, answer));
      const { status, text, body } = await hall.post(`/v1/agents/${id}/tasks`, '{"n":98765432109876543210}');
      assert.equal(status, 200);
      assert.ok(text.startsWith(answer.slice(0, -1)), text);
      const sent = mock.received[0]?.body ?? '';
      assert.match(sent, /^\{"n":98765432109876543210,"id":"[\da-f-]{36}"\}$/);

      const [{ created_at, ...call }] = await callsTo(hall, id);
      assert.deepEqual(call, {
        id: body._agennect.invocation_id,
        status: 'success',
        latency_ms: body._agennect.agent_latency_ms,
        mode: 'proxy',
        authenticated: true,
        payload_size: sent.length,
        response_size: Buffer.byteLength(answer),
        error_msg: null,
        caller_agent_id: null,
      });
      await hall.post(`/agents/${id}/tasks`, { id: 0 });
      assert.equal(mock.received[1]?.body, '{"id":0}');
    });

    test('registry fault 2: the proxy is off until the API turns it on, and refusals are not recorded', async () => {
      const id = await agentThat(hang, { proxy_enabled: undefined });
      const statusAfter = async (change: object, body: unknown = {}) => {
        await hall.request('PUT', `/agents/${id}`, change, hall.admin);
        return (await hall.post(`/agents/${id}/tasks`, body)).status;
      };
      assert.equal((await hall.post('/agents/nobody/tasks', '{')).status, 404);
      const off = await hall.post(`/agents/${id}/tasks`, '{');
      assert.equal(off.status, 422);
      assert.match(off.body.hint, /\/report/);
      assert.equal(await statusAfter({ proxy_enabled: true, status: 'inactive', endpoint_url: null }), 503);
      assert.equal(await statusAfter({ status: 'active' }, '{'), 502);
      assert.equal(await statusAfter({ endpoint_url: mock.url }, '{'), 400);
      assert.deepEqual(await callsTo(hall, id), []);

      assert.equal(await statusAfter({ proxy_timeout_ms: 100 }), 504);
      assert.deepEqual(await outcomesOf(hall, id), ['timeout: Agent timed out after 100ms']);
    });

    test('registry fault 35: a task that is not an object is a 400', async () => {
      const id = await agentThat(answering(200));
      for (const body of ['null', '[]', '"text"', '', '{"id":{}}', Buffer.from([0x7b, 0xff, 0x7d])])
        assert.equal((await hall.post(`/agents/${id}/tasks`, body)).status, 400, `${body}`);
      assert.equal(mock.received.length, 0);
      assert.equal((await hall.post(`/agents/${id}/tasks`, '\uFEFF{ }\r\n')).status, 200);
      assert.deepEqual(Object.keys(JSON.parse(mock.received[0]?.body ?? '')), ['id']);
    });

    test('registry fault 31: other answers are wrapped, errors keep their detail, and the state decides', async () => {
      const id = await agentThat(200);
      const relayed = async (behaviour: Behaviour) => {
        mock.behaviour = behaviour;
        const response = await post(`/agents/${id}/tasks`, { id: 't' });
        const { _agennect, ...body } = (await response.json()) as Json;
        assert.equal(_agennect.agent_id, id);
        return [response.status, body];
      };
      const done = (part: object) => [
        200,
        { id: 't', status: { state: 'completed' }, result: { parts: [part] } },
      ];
      assert.deepEqual(await relayed(answering(200, [1, 2])), done({ type: 'data', data: [1, 2] }));
      assert.deepEqual(await relayed(answering(200, 'null')), done({ type: 'data', data: null }));
      assert.deepEqual(await relayed(answering(200, '"quoted"')), done({ type: 'text', text: 'quoted' }));
      assert.deepEqual(await relayed(answering(201, 'plain')), done({ type: 'text', text: 'plain' }));
      assert.deepEqual(await relayed(answering(202, { queued: 1 })), [202, { queued: 1 }]);
      assert.deepEqual(await relayed(answering(200, { status: { state: 'failed' } })), [
        200,
        { status: { state: 'failed' } },
      ]);
      const error = { message: 'Agent returned HTTP 400', code: 400, detail: { why: 'no city' } };
      assert.deepEqual(await relayed(answering(400, error.detail)), [
        502,
        { id: 't', status: { state: 'failed' }, error },
      ]);
      assert.deepEqual(await outcomesOf(hall, id), [
        ...Array(5).fill('success'),
        'error: Task failed',
        `error: ${error.message}`,
      ]);
    });

    test('an endpoint that leads back to the proxy is cut short', async () => {
      const id = await proxiedAgent(hall);
      const path = `/agents/${id}/a2a`;
      await hall.request('PUT', `/agents/${id}`, { endpoint_url: hall.url + path }, hall.admin);
      const { status, body } = await hall.post(path, sendMessage('hello'));
      assert.equal(status, 508);
      assert.match(body.error, /loop/);
      await eventually(async () => assert.equal((await callsTo(hall, id)).length, 3));
    });

    test('a successful call makes a degraded agent active, and a failed one does not', async () => {
      const id = await agentThat(500);
      await hall.request('PUT', `/agents/${id}`, { status: 'degraded' }, hall.admin);
      const statusAfterCall = () =>
        hall.post(`/agents/${id}/tasks`, {}).then(() => hall.read(`/agents/${id}`));
      assert.equal((await statusAfterCall()).status, 'degraded');
      mock.behaviour = 200;
      assert.equal((await statusAfterCall()).status, 'active');
    });
  });

  for (const route of ROUTES) {
    describe(`/${route}`, () => {
      test("the agent gets its credential, the request id and the trace, and never the hall's token", async () => {
        const given = {
          ...hall.admin,
          cookie: 'a=b',
          'x-agent-auth': 'k3y',
          'x-caller-id': 'me',
          'x-request-id': 'r1',
          traceparent: TRACE,
          tracestate: 'v=1',
        };
        const cases: [object, object][] = [
          [{}, {}],
          [{ auth_type: 'apikey' }, { 'x-api-key': 'k3y' }],
          [{ auth_type: 'apikey', auth_header: 'X-Token' }, { 'x-token': 'k3y' }],
          [{ auth_type: 'apikey', auth_header: 'Transfer-Encoding' }, {}],
          [{ auth_type: 'oauth' }, { authorization: 'Bearer k3y' }],
        ];
        for (const [fields, credential] of cases) {
          const id = await agentThat(answering(200, {}, { 'set-cookie': 'stolen=1' }), fields);
          const { headers } = await hall.post(`/agents/${id}/${route}`, {}, given);
          assert.equal(headers.get('set-cookie'), null);
          const seen = Object.entries(mock.received[0]?.headers ?? {}).filter(
            ([name]) => !/^(host|connection|content-.*|accept.*|user-agent)$/.test(name),
          );
          assert.deepEqual(Object.fromEntries(seen), {
            ...credential,
            'x-request-id': 'r1',
            'x-guildhall-hops': '1',
            traceparent: TRACE,
            tracestate: 'v=1',
          });
        }
      });

      test('registry fault 15: an owner can keep the proxy to token holders, or to itself', async () => {
        const callers = [{}, await tokenWith(hall, 'read'), await tokenWith(hall, 'write'), hall.admin];
        const expected = {
          public: [200, 200, 200, 200],
          token: [401, 200, 200, 200],
          owner: [401, 403, 403, 200],
        };
        for (const [proxy_access, statuses] of Object.entries(expected)) {
          const id = await agentThat(answering(200), { proxy_access });
          const answers = await Promise.all(
            callers.map((caller) => hall.post(`/agents/${id}/${route}`, {}, caller)),
          );
          assert.deepEqual(
            answers.map(({ status }) => status),
            statuses,
          );
          assert.equal(mock.received.length, statuses.filter((status) => status === 200).length);
        }
      });

      test("registry fault 19: the endpoint's query reaches the agent, and no caller or reader", async () => {
        const path = '/run?key=s3cr3t%2Fvalue&back=https://hall.test//a';
        const quoting: Behaviour = (res, request) =>
          res.writeHead(404).end(`no ${request.path}, s3cr3t/value`);
        const id = await agentThat(quoting, { endpoint_url: mock.url + path });
        const call = async () => (await hall.post(`/agents/${id}/${route}`, sendMessage('hi'))).text;
        const texts = [await call()];
        assert.equal(mock.received[0]?.path, path);
        assert.match(texts[0] ?? '', /no \/run\?key=\*\*\*/);
        mock.behaviour = (res) => res.destroy();
        texts.push(await call());
        await hall.request('PUT', `/agents/${id}`, { proxy_enabled: false }, hall.admin);
        texts.push(await call(), JSON.stringify(await callsTo(hall, id)));
        assert.doesNotMatch(texts.join(), /s3cr3t/);
        assert.deepEqual(await outcomesOf(hall, id), [
          'error: Agent returned HTTP 404',
          'error: The connection to the agent failed (ECONNRESET)',
        ]);
      });

      test('registry fault 31: a stream is passed on as it comes, and judged by its last state', async () => {
        const { id, source, reader } = await openStream(route);
        source.end(event('failed'));
        assert.equal((await reader.read()).value, event('failed'));
        assert.ok((await reader.read()).done);
        assert.deepEqual(await outcomesOf(hall, id), ['error: Task failed']);
      });

      test('either side leaving a stream ends it for the other', async () => {
        const left = await openStream(route);
        await Promise.all([once(left.source, 'close'), left.reader.cancel()]);
        await eventually(async () => assert.deepEqual(await outcomesOf(hall, left.id), ['success']));

        const broken = await openStream(route);
        broken.source.destroy();
        await assert.rejects(broken.reader.read());
        assert.match(`${await outcomesOf(hall, broken.id)}`, /^error: The connection/);
      });

      test('a stream that falls silent is cut off', async () => {
        const { id, reader } = await openStream(route, { proxy_timeout_ms: 1000 });
        await assert.rejects(reader.read());
        assert.deepEqual(await outcomesOf(hall, id), ['timeout: Agent timed out after 1000ms']);
      });

      test('a reader that stalls holds the agent back, and is dropped without blaming it', async () => {
        const { id, source, reader } = await openStream(route, { proxy_timeout_ms: 1000 });
        let comments = 0;
        const flood = () => {
          do comments++;
          while (source.write(`:${'x'.repeat(65_536)}\n`));
        };
        flood();
        await once(source.on('drain', flood), 'close');
        assert.ok(comments < 1024, `the proxy took ${comments} comments that nobody read`);
        await eventually(async () => assert.deepEqual(await outcomesOf(hall, id), ['success']));
        await reader.cancel().catch(() => {});
      });

      test('an endless event ends the stream', async () => {
        const { id, source, reader } = await openStream(route);
        source.write(`data: ${'x'.repeat(17 * 1024 * 1024)}`);
        await assert.rejects(async () => {
          while (!(await reader.read()).done);
        });
        assert.deepEqual(await outcomesOf(hall, id), ["error: Agent's event exceeds 16777216 bytes"]);
      });

      test('a caller who gives up releases the agent', async () => {
        const caller = new AbortController();
        let released: Promise<unknown> | undefined;
        const id = await agentThat((res) => {
          released = once(res, 'close');
          caller.abort();
        });
        await assert.rejects(post(`/agents/${id}/${route}`, sendMessage('hi'), caller.signal));
        await released;
        await eventually(async () =>
          assert.deepEqual(await outcomesOf(hall, id), ['error: The caller left before the answer']),
        );
      });

      test('an answer that is endless, unfinished or not HTTP fails the call', async () => {
        const cases: [Behaviour, object, number, RegExp][] = [
          [(res) => res.write(Buffer.alloc(17 * 1024 * 1024)), {}, 502, /exceeds 16777216 bytes/],
          [(res) => res.write('{'), { proxy_timeout_ms: 200 }, 504, /timed out/],
          [(res) => res.socket?.end('hello'), {}, 502, /connection to the agent failed/],
          [(res) => res.writeHead(101, { connection: 'upgrade', upgrade: 'h2c' }).end(), {}, 502, /failed/],
        ];
        for (const [behaviour, fields, expected, words] of cases) {
          const { status, text } = await hall.post(
            `/agents/${await agentThat(behaviour, fields)}/${route}`,
            {},
          );
          assert.equal(status, expected);
          assert.match(text, words);
        }
      });
    });
  }

  describe('with the official SDKs', () => testOfficialSdks(hall));
});
