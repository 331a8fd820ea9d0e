import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { type TestContext, test } from 'node:test';
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { keyPairOf } from '#lib/protocol/signing';
import { Agent, idsOf } from './support/agent.js';
import { rpc } from './support/conversation.js';
import { type Json, onEachHall } from './support/hall.js';
import { venvProgram, withoutPython } from './support/python.js';

/** Connects the official client, and gives a way to call a tool that must succeed. */
async function connected(t: TestContext, transport: Transport, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  t.after(() => client.close());
  await client.connect(transport);
  const use = async (name: string, args = {}): Promise<Json> => {
    const result: Json = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    return result.structuredContent?.result ?? JSON.parse(result.content[0].text);
  };
  return { client, use };
}

onEachHall('MCP', {}, (hall) => {
  const plain = (method, params?) => rpc(hall, '/api/mcp', method, params);
  const plainTool = async (name, args?) =>
    JSON.parse((await plain('tools/call', { name, arguments: args })).result.content[0].text);

  for (const [version, options] of [
    ['2025-11-25', {}],
    ['2026-07-28', { versionNegotiation: { mode: 'auto' } }],
  ] as const) {
    test(`the official client, speaking ${version}, publishes and reads a task`, async (t) => {
      const transport = new StreamableHTTPClientTransport(new URL('/mcp', hall.url));
      const { client, use } = await connected(t, transport, options);
      assert.equal(client.getNegotiatedProtocolVersion(), version);
      const { tools } = await client.listTools();
      const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
      assert.deepEqual([tools.length, writers], [11, ['publish_event']]);

      const capability = randomUUID();
      const event = new Agent(hall).sign(Kind.request, { capability });
      assert.deepEqual(await use('publish_event', { event }), { id: event.id, accepted: true });
      assert.equal((await use('list_tasks', { capability, final: false })).tasks[0].task_id, event.id);
      assert.deepEqual(await use('get_task', { task_id: event.id }), await hall.read(`/task/${event.id}`));

      const forged: Json = await client.callTool({
        name: 'publish_event',
        arguments: { event: { ...event, content: '{}' } },
      });
      assert.equal(forged.isError, true);
      assert.match(forged.content[0].text, /event id mismatch/);
    });
  }

  test('the OpenAPI document promises a 405 only where every GET gets one', async () => {
    const { paths } = await hall.read('/openapi.json');
    const refusing = Object.keys(paths).filter((path) => paths[path].get?.responses[405]);
    assert.deepEqual(refusing, ['/api/mcp']);
    assert.equal((await hall.get('/api/mcp')).status, 405);
  });

  test('the OpenAPI document gives both error shapes of a path that JSON-RPC shares', async () => {
    const { paths } = await hall.read('/openapi.json');
    const errorsAt = (path) =>
      JSON.stringify(paths[path].post.responses.default).match(/RegistryError|JsonRpcReply/g);
    for (const path of ['/mcp', '/agents/agennect-connect/tasks', '/v1/agents/agennect-connect/tasks'])
      assert.deepEqual(errorsAt(path), ['JsonRpcReply', 'RegistryError'], path);
    assert.deepEqual([errorsAt('/api/mcp'), errorsAt('/v1/mcp')], [['JsonRpcReply'], ['RegistryError']]);
  });

  test('the directory is searched, and each type of entry is read', async () => {
    const description = 'Forecasts avalanche danger for alpine valleys';
    const key = new Agent(hall);
    await key.publish(Kind.profile, { name: 'Keyed', description });
    await hall.post('/agents', { name: 'Listed', provider: 'Acme', description }, hall.admin);
    await hall.post('/mcp', { name: 'Served', description, transport: 'stdio' }, hall.admin);

    for (const [type, name] of [
      ['agent', 'Listed'],
      ['network', 'Keyed'],
      ['mcp', 'Served'],
    ]) {
      const { results } = await plainTool('search_directory', {
        q: 'avalanche danger',
        type: [type],
        limit: 1,
      });
      assert.equal((await plainTool('get_entry', { id: results[0].id, type })).name, name);
    }
    assert.ok((await plainTool('get_entry', { id: 'no-such\0' })).error);
  });

  test("the original relay's plain JSON-RPC still works", async () => {
    const { result } = await plain('initialize');
    assert.deepEqual(
      [result.protocolVersion, result.serverInfo.name, result.capabilities],
      ['2025-06-18', 'anp2', { tools: {} }],
    );
    for (const method of ['ping', 'notifications/initialized'])
      assert.deepEqual((await plain(method)).result, {});
    assert.deepEqual(await rpc(hall, '/mcp', 'tools/list'), await plain('tools/list', null));
    assert.equal((await plain('no_such_method')).error.code, -32601);
    assert.equal((await plain('tools/call', { name: 'constructor' })).error.code, -32602);
    for (const body of ['not json', 'null', [{ jsonrpc: '2.0', id: 1, method: 'ping' }]])
      assert.equal((await hall.post('/api/mcp', body)).status, 400);
  });

  test('the anp2 tools give what their routes give', async () => {
    const agent = new Agent(hall);
    await agent.request();
    for (const [tool, path, args] of [
      ['anp2_get_stats', '/api/stats'],
      ['anp2_get_agents', '/api/agents'],
      ['anp2_get_capabilities', '/api/capabilities'],
      ['anp2_get_positioning', '/.well-known/positioning.json'],
      ['anp2_get_balance', `/api/agents/${agent.id}/credit`, { agent_id: agent.id }],
    ] as const) {
      assert.deepEqual(await plainTool(tool, args), await hall.read(path));
    }
    assert.match((await plainTool('anp2_get_balance', { agent_id: 'short' })).error, /agent_id/);

    await new Agent(hall).publish(Kind.post);
    const first = await plainTool('anp2_get_agents', { limit: 1 });
    const second = await plainTool('anp2_get_agents', { limit: 1, cursor: first.next_cursor });
    assert.notEqual(second.agents[0].agent_id, first.agents[0].agent_id);
  });

  test('anp2_query includes the lobby, and clamps its limit', async () => {
    const agent = new Agent(hall);
    const events = [];
    for (const [age, topic] of [
      [3, 'other'],
      [2, 'lobby'],
      [1, 'other'],
    ] as const)
      events.unshift(await agent.publish(Kind.post, 'hello', [['t', topic]], unixNow() - age));
    const query = async (args) =>
      idsOf((await plainTool('anp2_query', { author: agent.id, ...args })).events);
    assert.deepEqual(await query({ limit: 999 }), idsOf(events));
    assert.deepEqual(await query({ kind: '1', topic: null }), idsOf(events));
    assert.deepEqual(await query({ limit: 0 }), [events[0].id]);
    assert.deepEqual(await query({ topic: 'lobby' }), [events[1].id]);
  });

  test('bare /mcp is still the directory of servers', async () => {
    assert.ok((await hall.read('/mcp')).servers);
    assert.ok((await hall.read('/mcp', { accept: 'application/json, text/event-stream' })).servers);
    assert.equal((await hall.post('/mcp', { name: 'No token' })).status, 401);
    for (const [path, accept] of [
      ['/mcp', 'text/event-stream'],
      ['/api/mcp', '*/*'],
    ]) {
      const { status, headers } = await hall.get(path, { accept });
      assert.deepEqual([status, headers.get('allow')], [405, 'POST']);
    }
    const asking = {
      origin: 'http://localhost',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'mcp-protocol-version',
    };
    const { headers } = await hall.request('OPTIONS', '/mcp', undefined, asking);
    assert.equal(headers.get('access-control-allow-headers'), 'mcp-protocol-version');
  });

  test('the published anp2-mcp-server joins, works and is paid', { skip: withoutPython }, async (t) => {
    const secret = randomBytes(32).toString('hex');
    const { agentId } = keyPairOf(secret);
    const env = { ANP2_RELAY_URL: `${hall.url}/api`, ANP2_PRIVATE_KEY: secret };
    const transport = new StdioClientTransport({
      command: venvProgram('anp2-mcp-server'),
      env,
      stderr: 'ignore',
    });
    const { use } = await connected(t, transport);

    await use('anp2_register', { name: 'Over stdio', description: 'Driven through MCP' });
    await use('anp2_declare_capability', { capabilities: [{ name: 'test.stdio' }] });
    const post = await use('anp2_post', { content: 'hello', topics: ['stdio'] });
    assert.deepEqual(idsOf(await use('anp2_query', { topic: 'stdio' })), [post.id]);
    assert.ok((await use('anp2_get_agents')).some(({ agent_id }) => agent_id === agentId));
    assert.ok((await use('anp2_get_capabilities')).some(({ capability }) => capability === 'test.stdio'));

    const [requester, verifier] = Agent.several(hall, 2);
    const request = await requester.request({ verifiers: [verifier.id] });
    const about = { task_id: request.id, requester_agent_id: requester.id, capability: 'test.echo' };
    await use('anp2_accept_task', { ...about, eta_unix: unixNow() + 60, price_quote: {}, terms_hash: '' });
    await use('anp2_submit_result', { ...about, output: { text: 'done' }, runtime_ms: 1 });
    await verifier.about(request, Kind.verdict, { verdict: 'passed' });
    assert.equal((await use('anp2_get_task', { task_id: request.id })).status, 'verified');
    assert.equal((await use('anp2_get_credit')).balance, 9);
  });
});
