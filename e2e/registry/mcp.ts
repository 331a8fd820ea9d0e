import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { before, test } from 'node:test';
import type { Hall, Json } from '../support/hall.js';
import { samplePath, withoutSamples } from '../support/paths.js';
import { Caller, expectStatus, SERVER } from '../support/registry.js';

const official = (entry: Json) => entry._meta['io.modelcontextprotocol.registry/official'];

export function mcpTests(hall: Hall): void {
  const anyone = new Caller(hall);
  let admin: Caller;
  before(() => {
    admin = Caller.admin(hall);
  });
  const publish = (name: string, version: string, caller = admin) =>
    caller.post('/mcp/import', { name, version, description: `Release ${version}` });
  const versionsAt = async (path: string) =>
    (await hall.pages(`/v0.1/servers${path}`)).flatMap(({ servers }) =>
      servers.map(({ server }) => server.version),
    );

  test('a server is registered, filtered, changed, deleted and brought back', async () => {
    const [category, tools] = [
      randomUUID(),
      [{ name: 'read', inputSchema: { type: 'object' } }, 'write', null],
    ];
    const { id, name } = await expectStatus(
      201,
      hall.post('/mcp', { ...SERVER, category, tools }, hall.admin),
    );
    const remote = await admin.addServer({ category, transport: 'sse' });
    const listed = async (query = '') =>
      (await hall.read(`/mcp?category=${category}${query}`)).servers.map(({ id }) => id);
    assert.deepEqual(
      [name, await listed(), await listed('&transport=sse')],
      [SERVER.name, [remote, id], [remote]],
    );

    const changed = await admin.change(`/mcp/${id}`, { author: 'Acme' });
    assert.deepEqual(changed, {
      ...changed,
      ...SERVER,
      tools,
      author: 'Acme',
      config_url: null,
      status: 'active',
    });
    await expectStatus(200, admin.delete(`/mcp/${id}`));
    assert.equal((await anyone.read(`/mcp/${id}`)).status, 'inactive');
    assert.deepEqual(
      [await listed(), await listed('&status=inactive'), await listed('&status=all')],
      [[remote], [id], [remote, id]],
    );
    await admin.change(`/mcp/${id}`, { status: 'active' });
    assert.deepEqual(
      (await admin.history(id)).map(({ action, after }) => [action, after]),
      [
        ['mcp.create', { name, transport: 'stdio', category }],
        ['mcp.update', { name, status: 'active', author: 'Acme' }],
        ['mcp.delete', { status: 'inactive' }],
        ['mcp.update', { name, status: 'active' }],
      ],
    );
    await expectStatus(400, admin.post('/mcp', { ...SERVER, transport: 'ftp' }), /^transport: /);
  });

  test('a page of records that exceeds one message is still whole', async () => {
    const category = randomUUID();
    await Promise.all(
      Array.from({ length: 18 }, () =>
        admin.addServer({ category, tools: [{ inputSchema: 'x'.repeat(250_000) }] }),
      ),
    );
    const { servers, total } = await anyone.read(`/mcp?category=${category}`);
    assert.deepEqual([new Set(servers.map(({ id }) => id)).size, total], [18, 18]);
  });

  test('every sample server.json imports, is found by its description, and is served in the current schema', {
    skip: withoutSamples,
  }, async () => {
    const files = readdirSync(samplePath('mcp')).filter((file) => file.endsWith('.json'));
    assert.ok(files.length > 0);
    for (const file of files) {
      const text = readFileSync(samplePath(`mcp/${file}`), 'utf8');
      const given = JSON.parse(text).server ?? JSON.parse(text);
      const { id, registry_name, description } = await anyone.read(
        `/mcp/${await admin.create('/mcp/import', text)}`,
      );
      assert.equal(description, given.description, file);
      assert.ok((await anyone.search(description)).includes(id), file);
      const { server } = await hall.read(
        `/v0.1/servers/${encodeURIComponent(registry_name)}/versions/latest`,
      );
      assert.match(server.name, /^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/);
      assert.ok(server.description.length <= 100 && server.version, file);
      assert.equal(server.packages?.length, given.packages?.length);
      for (const { registryType, identifier, transport } of server.packages ?? [])
        assert.ok(registryType && identifier && transport.type, file);
    }
  });

  test('a broken server.json gets the name of its field', async () => {
    const sound = { name: 'com.example/broken', description: 'Broken.', version: '1.0.0' };
    const faults = {
      description: undefined,
      name: '天気',
      version: '^1.0.0',
      packages: 'npm',
      remotes: [{ type: 'sse', url: 'javascript:1' }],
    };
    for (const [field, value] of Object.entries(faults)) {
      await expectStatus(
        400,
        admin.post('/mcp/import', { ...sound, [field]: value }),
        new RegExp(`^${field}\\b`),
      );
    }
  });

  test('interop 9: an editor reads the latest version, wrapped, with $schema and CORS', async () => {
    const ids = [];
    for (const version of ['1.9.0', '1.10.0', '1.2.0', 'nightly', '1.9.0'])
      ids.push((await expectStatus(201, publish('com.example/a', version))).id);
    assert.equal(new Set(ids).size, 1);
    const origin = { origin: 'vscode-file://vscode-app' };
    const { body, headers } = await hall.get('/v0.1/servers/com.example%2Fa/versions/latest', origin);
    assert.deepEqual(
      [body.server.version, official(body).isLatest, official(body).status],
      ['1.10.0', true, 'active'],
    );
    assert.match(body.server.$schema, /2025-12-11\/server\.schema\.json$/);
    assert.equal(headers.get('access-control-allow-origin'), '*');
    const asking = {
      ...origin,
      'access-control-request-method': 'GET',
      'access-control-request-headers': 'x-editor',
    };
    assert.equal(
      (await hall.request('OPTIONS', '/v0.1/servers', undefined, asking)).headers.get(
        'access-control-allow-headers',
      ),
      'x-editor',
    );

    assert.equal((await anyone.read(`/mcp/${ids[0]}`)).description, 'Release 1.10.0');
    assert.deepEqual(await versionsAt('/com.example%2Fa/versions?limit=3'), [
      '1.10.0',
      '1.2.0',
      '1.9.0',
      'nightly',
    ]);
    assert.deepEqual(await versionsAt('?search=EXAMPLE/a&version=latest'), ['1.10.0']);
    assert.equal(official(await hall.read('/v0.1/servers/com.example%2Fa/versions/1.9.0')).isLatest, false);
    for (const path of ['com.example%2Fa/versions/3.0.0', 'com.example%2Fnone/versions'])
      await expectStatus(404, hall.get(`/v0.1/servers/${path}`));
  });

  test('a name belongs to whoever imported it first, and versions that arrive together leave one latest', async () => {
    const [owner, stranger] = [await Caller.withToken(hall, 'write'), await Caller.withToken(hall, 'write')];
    await Promise.all(
      ['1.0.0', '3.0.0', '2.0.0'].map((version) =>
        expectStatus(201, publish('com.example/owned', version, owner)),
      ),
    );
    await expectStatus(403, publish('com.example/owned', '9.0.0', stranger), /belongs to someone else/);
    assert.deepEqual(await versionsAt('?search=example/owned&version=latest'), ['3.0.0']);
  });

  test("a key in an imported remote's query is served as a variable, and the rest as given", async () => {
    const url = 'http://127.0.0.1/mcp?profile=a&API_Key=hunter2&token={own}';
    const file = {
      name: 'com.example/keyed',
      description: 'A server with a key in its URL',
      version: '1.0.0',
    };
    await admin.create('/mcp/import', { ...file, remotes: [{ type: 'sse', url }] });
    const { server } = await hall.read('/v0.1/servers/com.example%2Fkeyed/versions/latest');
    assert.deepEqual(server.remotes, [
      {
        type: 'sse',
        url: url.replace('hunter2', '{API_Key}'),
        variables: { API_Key: { isRequired: true, isSecret: true } },
      },
    ]);
  });

  test('a server that was typed in is served to editors too, and a mirror hears of its deletion', async () => {
    const id = await admin.addServer({ transport: 'http', config_url: 'http://127.0.0.1/mcp?key=hunter2' });
    const { server } = await hall.read(`/v0.1/servers/local%2F${id}/versions/latest`);
    assert.deepEqual(
      [server.title, server.remotes],
      [SERVER.name, [{ type: 'streamable-http', url: 'http://127.0.0.1/mcp' }]],
    );
    assert.doesNotMatch((await anyone.read(`/mcp/${id}`)).config_url, /hunter2/);
    await admin.delete(`/mcp/${id}`);
    const statuses = async (query: string) =>
      (await hall.read(`/v0.1/servers?search=${id}&${query}`)).servers.map((entry) => official(entry).status);
    assert.deepEqual(await statuses(''), []);
    assert.deepEqual(await statuses('include_deleted=true'), ['deleted']);
    assert.deepEqual(await statuses('updated_since=2020-01-01T00:00:00Z'), ['deleted']);
    assert.deepEqual(await statuses('updated_since=2199-01-01T00:00:00Z'), []);
  });

  test('a server from another registry keeps its id, time and status, however often it is restored', async () => {
    const record = {
      ...SERVER,
      id: 'files-1a2b',
      status: 'inactive',
      created_at: '2026-03-04 05:06:07',
      tools: [],
      author: null,
    };
    await expectStatus(201, publish('local/files-1a2b', '1.0.0'));
    for (const _ of [1, 2]) await admin.change('/admin/import/mcp/files-1a2b', record);
    const server = await anyone.read('/mcp/files-1a2b');
    assert.deepEqual([server, (await admin.history('files-1a2b')).length], [{ ...server, ...record }, 1]);
  });
}
