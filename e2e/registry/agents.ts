import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { before, test } from 'node:test';
import type { Hall } from '../support/hall.js';
import { AGENT, Caller, expectStatus, SYSTEM_USER } from '../support/registry.js';

export function agentTests(hall: Hall): void {
  const anyone = new Caller(hall);
  let admin: Caller;
  before(() => {
    admin = Caller.admin(hall);
  });
  const idsAt = async (query: string) => (await anyone.read(`/agents?${query}`)).agents.map(({ id }) => id);

  test('an agent gets the defaults of the contract, bare and under /v1', async () => {
    const capabilities = ['zeta', 'Émile', 'Alpha', 'zeta', '😀', '～'];
    const body = { ...AGENT, name: ' Billing Bot (v2)! ', capabilities, unknown: 1 };
    const { id, ...created } = await expectStatus(201, hall.post('/agents', body, hall.admin));
    assert.match(id, /^billing-bot-v2-[\da-f]{4}$/);
    assert.deepEqual(created, {
      status: 'created',
      agent_card_url: `${hall.url}/agents/${id}/.well-known/agent.json`,
    });

    const agent = await hall.read(`/agents/${id}`);
    assert.deepEqual(agent, await anyone.read(`/agents/${id}`));
    assert.deepEqual(agent, {
      ...agent,
      ...{ name: 'Billing Bot (v2)!', version: '1.0.0', protocols: ['A2A'], tags: [], hosting: 'referenced' },
      ...{ endpoint_url: null, auth_type: 'none', auth_header: null, status: 'active', health: 'unknown' },
      ...{ proxy_enabled: 0, proxy_timeout_ms: 30_000, owner_user_id: SYSTEM_USER, is_builtin: 0 },
      capabilities: ['Alpha', 'zeta', 'Émile', '～', '😀'],
    });
    assert.match(agent.created_at, /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);
  });

  test('registry fault 2: the proxy fields are saved by POST and by PUT', async () => {
    const id = await admin.addAgent({ proxy_enabled: 1, proxy_timeout_ms: 700 });
    const fields = ({ proxy_enabled, proxy_timeout_ms }) => [proxy_enabled, proxy_timeout_ms];
    assert.deepEqual(fields(await anyone.read(`/agents/${id}`)), [1, 700]);
    await admin.change(`/agents/${id}`, { proxy_enabled: false, proxy_timeout_ms: 500 });
    assert.deepEqual(fields(await anyone.read(`/agents/${id}`)), [0, 500]);
  });

  test('registry fault 6: a deleted agent leaves lists, totals and search, loses its card, and can come back', async () => {
    const tag = randomUUID();
    const [deleted, deactivated] = [
      await admin.addAgent({ tags: [tag] }),
      await admin.addAgent({ tags: [tag] }),
    ];
    const { total } = await anyone.read('/agents');
    await admin.change(`/agents/${deactivated}`, { status: 'inactive' });
    for (const _ of [1, 2])
      assert.deepEqual(await expectStatus(200, admin.delete(`/agents/${deleted}`)), { ok: true });

    const { status, lifecycle, agent_card } = await anyone.read(`/agents/${deleted}`);
    assert.deepEqual([status, lifecycle, agent_card], ['inactive', 'deleted', null]);
    assert.equal((await anyone.read('/agents')).total, total - 1);
    assert.deepEqual(await idsAt(`tag=${tag}&status=inactive`), [deactivated]);
    assert.deepEqual(await idsAt(`tag=${tag}&deleted=true`), [deleted]);
    assert.ok(!(await anyone.search(tag)).includes(deleted));
    await expectStatus(404, anyone.get(`/agents/${deleted}/.well-known/agent.json`));
    assert.deepEqual(
      (await admin.history(deleted)).map(({ action }) => action),
      ['agent.create', 'agent.delete'],
    );

    assert.equal((await admin.change(`/agents/${deleted}`, { status: 'active' })).status, 'active');
    assert.deepEqual(await idsAt(`tag=${tag}`), [deactivated, deleted]);
    assert.ok((await anyone.search(tag)).includes(deleted));
  });

  test('registry faults 17 and 19: only http(s) URLs without credentials are stored', async () => {
    for (const url of [
      'javascript:alert(1)',
      'file:///tmp/x',
      'data:text/plain,x',
      'http://user:pw@127.0.0.1/',
      'nowhere',
    ]) {
      await expectStatus(400, admin.post('/agents', { ...AGENT, endpoint_url: url }), /^endpoint_url: /);
      await expectStatus(400, admin.post('/agents', { ...AGENT, health_url: url }), /^health_url: /);
    }
  });

  test("registry fault 19: only its owner sees a URL's query, and sending the mask back loses nothing", async () => {
    const [tag, url] = [randomUUID(), 'http://127.0.0.1/rpc?key=hunter2'];
    const id = await admin.addAgent({ tags: [tag], endpoint_url: url, health_url: url });
    for (const path of [`/agents/${id}`, `/agents?tag=${tag}`, `/agents/${id}/.well-known/agent.json`]) {
      assert.doesNotMatch(JSON.stringify(await anyone.read(path)), /hunter2/);
    }
    const seen = await anyone.read(`/agents/${id}`);
    assert.equal((await admin.change(`/agents/${id}`, { ...seen, name: 'Renamed' })).endpoint_url, url);
    assert.equal((await admin.change(`/agents/${id}`, { health_url: seen.health_url })).health_url, url);
  });

  test('registry fault 23: what is too long, too deep or not storable is refused by name', async () => {
    const refused = (status: number, fields: object, error: RegExp) =>
      expectStatus(status, admin.post('/agents', { ...AGENT, ...fields }), error);
    await refused(400, { name: 'n'.repeat(5000) }, /^name: /);
    await refused(413, { description: 'd'.repeat(300_000) }, /262144 bytes/);
    await refused(400, { description: 'too short', provider: undefined }, /^description: .*; provider: /);
    await refused(400, { tags: ['a\0b'] }, /^tags\.0: .*NUL/);
    await refused(400, { name: 'half \ud800' }, /^name: /);
    await expectStatus(
      400,
      admin.post('/agents', `{"deep":${'['.repeat(50_000)}${']'.repeat(50_000)}}`),
      /^deep: nested/,
    );
  });

  test('registry fault 32: the audit log has what changed, by whom, from the socket, in pages', async () => {
    const id = await admin.addAgent({ endpoint_url: 'http://127.0.0.1/old' });
    const forged = { ...hall.admin, 'x-forwarded-for': '203.0.113.9' };
    for (const _ of [1, 2])
      await hall.request('PUT', `/agents/${id}`, { endpoint_url: 'http://127.0.0.1/new' }, forged);
    const pages = await hall.pages(`/admin/audit?target_type=agent&target_id=${id}&limit=1`, hall.admin);
    const [updated, created, ...more] = pages.flatMap(({ entries }) => entries);
    const state = { name: AGENT.name, status: 'active' };
    assert.deepEqual([pages.length, more], [2, []]);
    assert.deepEqual([created.before, created.after], [null, { ...state, provider: 'Acme' }]);
    assert.deepEqual(updated.before, { ...state, endpoint_url: 'http://127.0.0.1/old' });
    assert.deepEqual(updated.after, { ...state, endpoint_url: 'http://127.0.0.1/new' });
    assert.deepEqual(
      [updated.action, updated.actor_name, updated.ip],
      ['agent.update', 'env-bootstrap', '127.0.0.1'],
    );
  });

  test('registry fault 33: the card in a record follows a change', async () => {
    const id = await admin.addAgent();
    await anyone.read(`/agents/${id}`);
    await admin.change(`/agents/${id}`, { name: 'Renamed', capabilities: ['New Skill'] });
    const card = JSON.parse((await anyone.read(`/agents/${id}`)).agent_card);
    assert.deepEqual([card.name, card.skills[0].id], ['Renamed', 'new_skill']);
    assert.deepEqual(card, await anyone.read(`/agents/${id}/.well-known/agent.json`));
  });

  test('registry faults 35 and 36: bad input is a 400 or a 404, and filters are literal', async () => {
    const id = await admin.addAgent({ protocols: ['Carrier Pigeon'] });
    for (const query of ['limit=abc', 'page=1.5', 'tag=%00', 'mine=perhaps'])
      await expectStatus(400, anyone.get(`/agents?${query}`));
    for (const body of ['null', '[]', '{', '', '{"name":null}'])
      await expectStatus(400, admin.put(`/agents/${id}`, body));
    for (const path of ['/agents/%00', '/mcp/%00', '/agents/nobody']) {
      await expectStatus(404, anyone.get(path));
      await expectStatus(404, admin.put(path, '{'));
    }
    assert.deepEqual(await idsAt('protocol=%25'), []);
    assert.deepEqual(await idsAt('protocol=carrier'), []);
    assert.deepEqual(await idsAt('protocol=carrier+pigeon'), [id]);
    const { page, limit } = await anyone.read('/agents?page=-3&limit=5000');
    assert.deepEqual([page, limit], [1, 100]);
  });

  test('registry fault 37: ids have a slug, order is stable, and tags and capabilities filter', async () => {
    await expectStatus(400, admin.post('/agents', { ...AGENT, name: '   ' }), /^name: /);
    const tag = randomUUID();
    const ids: string[] = [];
    for (const n of [0, 1, 2, 3, 4])
      ids.unshift(
        await admin.addAgent({ name: `天气${'!'.repeat(n)}`, tags: [tag], capabilities: [`mod${n % 2}`] }),
      );
    assert.match(ids[0] ?? '', /^agent-[\da-f]{4}$/);
    assert.deepEqual(await idsAt(`tag=${tag}`), ids);
    assert.deepEqual(await idsAt(`tag=${tag}&limit=2&page=2`), ids.slice(2, 4));
    assert.deepEqual(await idsAt(`tag=${tag}&name=!!!`), ids.slice(0, 2));
    const { agents, total } = await anyone.read(
      `/agents?tag=${tag}&capability=MOD1&hosting=referenced&limit=1`,
    );
    assert.deepEqual([agents.map(({ id }) => id), total], [[ids[1]], 2]);
  });

  // Among 600 draws of 65,536 suffixes, two are the same 94 times in 100.
  test('registry fault 37: agents of one name that arrive together all get ids of their own', async () => {
    const tag = randomUUID();
    const lane = async () => {
      const ids: string[] = [];
      while (ids.length < 12) ids.push(await admin.addAgent({ name: 'Twin', tags: [tag] }));
      return ids;
    };
    const ids = (await Promise.all(Array.from({ length: 50 }, lane))).flat();
    assert.deepEqual([new Set(ids).size, (await anyone.read(`/agents?tag=${tag}`)).total], [600, 600]);
  });

  test('changes that arrive together are all kept, and totals stay right', async () => {
    const [id, tag] = [await admin.addAgent(), randomUUID()];
    const changes = [
      { name: 'One' },
      { provider: 'Two' },
      { version: '3' },
      { tags: [tag] },
      { status: 'degraded' },
    ];
    await Promise.all(changes.map((change) => admin.change(`/agents/${id}`, change)));
    const { agents, total } = await anyone.read(`/agents?tag=${tag}&status=degraded`);
    assert.deepEqual([agents, total], [[Object.assign({ ...agents[0] }, ...changes)], 1]);
  });

  test('registry fault 40: the built-in agent is always there, and cannot be changed', async () => {
    await expectStatus(403, admin.delete('/agents/agennect-connect'), /built-in/);
    await expectStatus(403, admin.put('/agents/agennect-connect', { status: 'inactive' }), /built-in/);
    const { is_builtin, status, agent_card, owner_user_id } = await anyone.read('/agents/agennect-connect');
    assert.deepEqual([is_builtin, status, agent_card, owner_user_id], [1, 'active', null, SYSTEM_USER]);
    const card = await hall.read('/agents/agennect-connect/.well-known/agent-card.json');
    assert.equal(card.url, `${hall.url}/agents/agennect-connect/a2a`);
  });

  test('an agent from another registry keeps its id, times, status and proxy fields, however often it is restored', async () => {
    const kept = {
      ...{
        ...AGENT,
        id: '-8d09',
        tags: [randomUUID()],
        status: 'inactive',
        proxy_enabled: 1,
        proxy_timeout_ms: 900,
      },
      ...{
        created_at: '2026-03-04 05:06:07',
        updated_at: '2026-04-05 06:07:08',
        endpoint_url: null,
        auth_header: null,
      },
    };
    const record = { ...kept, owner_user_id: randomUUID(), is_builtin: 0, agent_card: '{}' };
    const newer = await admin.addAgent({ tags: kept.tags });
    for (const _ of [1, 2]) await admin.change('/admin/import/agents/-8d09', record);
    const agent = await anyone.read('/agents/-8d09');
    assert.deepEqual(agent, { ...agent, ...kept, owner_user_id: SYSTEM_USER });
    assert.deepEqual(await idsAt(`tag=${kept.tags}`), [newer, '-8d09']);
    assert.equal((await admin.history('-8d09')).length, 1);
    await expectStatus(400, admin.put(`/admin/import/agents/${'a'.repeat(64)}`, record), /reserved/);
    await expectStatus(
      400,
      admin.put('/admin/import/agents/x', { ...record, created_at: 'May' }),
      /^created_at: /,
    );
  });
}
