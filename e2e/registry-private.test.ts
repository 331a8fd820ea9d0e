import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { readSettings } from '#lib/runtime/settings';
import { answersFor, CONNECT, Conversation, rpc } from './support/conversation.js';
import { type Json, onEachHall } from './support/hall.js';
import { Issuer } from './support/issuer.js';
import { AGENT, Caller, expectStatus, logIn } from './support/registry.js';

const issuer = await new Issuer('firebase').start();
const WRITES_A_MINUTE = 20;

const env = {
  ...issuer.env,
  ADMIN_EMAILS: 'chief@example.com',
  REGISTRY_URL: 'https://hub.example/x/',
  RATE_LIMIT_PER_IP: `${WRITES_A_MINUTE}`,
  AUDIT_RETENTION_DAYS: '30',
  DB_PATH: './data/registry.db',
};

test('registry fault 11: the published admin token is refused, and the hall binds loopback', () => {
  assert.throws(
    () => readSettings({ ADMIN_TOKEN: 'change-me-before-deploy' }),
    /ADMIN_TOKEN: that value is public/,
  );
  assert.equal(readSettings({}).HOST, '127.0.0.1');
});

let output = '';
const echo = (_name: string, text: string) => {
  output += text;
};

onEachHall('a private hall with Firebase sign-in', { env, echo, modes: ['embedded'] }, (hall) => {
  let outsider: Caller;

  // It starts open, as a hall that its operator later makes private does.
  before(async () => {
    outsider = await Caller.signedIn(hall, issuer);
    const settings = 'PRIVATE=1\nALLOWED_EMAILS=team.example, Guest@example.com\n';
    await hall.without('guildhall', async () =>
      writeFileSync(join(hall.settings.DATA_DIR, '.env'), settings),
    );
  });

  test('the login of an unlisted user, from before the hall was private, no longer works', async () => {
    await expectStatus(401, outsider.get('/agents'));
  });

  test('registry fault 15: every route needs a token, but for health and sign-in', async () => {
    const { paths } = await hall.read('/openapi.json', hall.admin);
    const open = [];
    for (const [path, methods] of Object.entries<Json>(paths)) {
      for (const method of Object.keys(methods)) {
        const id = path.startsWith('/api/') ? 'a'.repeat(64) : 'x';
        const response = await fetch(hall.url + path.replace(/\{\w+\}/g, id), {
          method: method.toUpperCase(),
          redirect: 'manual',
        });
        await response.body?.cancel();
        if (response.status !== 401) open.push(path);
      }
    }
    // The dashboard's files are the sign-in page, and hold no data.
    const files = ['', '/', '/icon.svg', '/main.css', '/main.js'].map((file) => `/dashboard${file}`);
    assert.deepEqual(open.sort(), [
      '/',
      '/api/health',
      ...files,
      '/v1/auth/config',
      '/v1/auth/login',
      '/v1/health',
    ]);
    assert.equal((await hall.get('/agents')).headers.get('www-authenticate'), 'Bearer');
    const reader = await Caller.withToken(hall, 'read');
    for (const path of ['/v1/agents', '/api/events', '/v0.1/servers']) await hall.read(path, reader.headers);
  });

  test('an operator who sets DB_PATH is told how to import', () => {
    assert.match(output, /DB_PATH is not read.*guildhall import --registry/);
  });

  test('Connect talks only to a token, says so in its card, and searches and creates for it', async () => {
    const message = { parts: [{ text: 'find me an agent that reconciles invoices' }] };
    const send = { jsonrpc: '2.0', id: 1, method: 'message/send', params: { message } };
    await expectStatus(401, hall.post(`${CONNECT}/tasks`, { message }));
    for (const path of [`${CONNECT}/tasks`, `${CONNECT}/a2a`, '/a2a', '/mcp'])
      await expectStatus(401, hall.post(path, send));

    const user = await Caller.signedIn(hall, issuer, { email: 'maker@team.example' });
    const card = await user.read(`${CONNECT}/.well-known/agent-card.json`);
    assert.deepEqual(card.security, [{ hall: [] }]);
    await new Conversation(hall, user.headers).say(...answersFor('Insider'), 'yes');
    const [agent] = (await user.read('/agents?mine=true')).agents;
    const { result } = await rpc(hall, `${CONNECT}/a2a`, 'message/send', { message }, user.headers);
    assert.equal(result.artifacts[0].parts[0].data.results[0].id, agent.id);
  });

  test('only listed and verified addresses sign in', async () => {
    assert.deepEqual(await hall.read('/auth/config'), {
      ...{ provider: 'firebase', enabled: true, private: true },
      firebase: { apiKey: 'web-key', projectId: 'test-project', authDomain: 'test-project.firebaseapp.com' },
    });
    for (const email of ['ada@Team.example', 'guest@example.com', 'chief@example.com'])
      await expectStatus(200, logIn(hall, issuer, { email }));
    for (const email of ['eve@example.com', 'eve@not-team.example', 'team.example@example.com'])
      await expectStatus(403, logIn(hall, issuer, { email }), /ALLOWED_EMAILS/);
    await expectStatus(403, logIn(hall, issuer, { email: 'eve@team.example', email_verified: false }));
  });

  test('interop 1: under a public base with a path, every URL in a proxied card is exactly the proxy URL', async () => {
    const admin = Caller.admin(hall);
    const supportedInterfaces = [
      ...['1.0', '0.3'].map((protocolVersion) => ({
        url: 'http://127.0.0.1/deep/rpc',
        protocolBinding: 'JSONRPC',
        protocolVersion,
      })),
      { url: 'http://127.0.0.1/rest', protocolBinding: 'HTTP+JSON', protocolVersion: '0.3' },
    ];
    const id = await admin.create('/agents/import', { card: { name: 'Deep', supportedInterfaces } });
    const { agent_card } = await admin.change(`/agents/${id}`, { proxy_enabled: true });
    const card = JSON.parse(agent_card);
    assert.deepEqual(
      [card, ...card.supportedInterfaces].map(({ url }) => url),
      Array(3).fill(`https://hub.example/x/agents/${id}/a2a`),
    );
    assert.doesNotMatch(agent_card, /\/\/127\.0\.0\.1/);
  });

  test('registry fault 23: a writer is held to a rate, and an admin is not', async () => {
    const statuses = async (caller: Caller) => {
      const answers = await Promise.all(
        Array.from({ length: WRITES_A_MINUTE + 1 }, () => caller.post('/agents', AGENT)),
      );
      return answers
        .filter(({ status }) => status !== 201)
        .map(({ status, headers }) => [status, headers.has('retry-after')]);
    };
    assert.deepEqual(await statuses(await Caller.withToken(hall, 'write')), [[429, true]]);
    assert.deepEqual(await statuses(Caller.admin(hall)), []);
  });

  test('registry faults 11, 20 and 23: a restart restores the bootstrap token, and what has expired is gone', async () => {
    const [admin, other] = [Caller.admin(hall), await Caller.withToken(hall, 'admin')];
    const user = await Caller.signedIn(hall, issuer, { email: 'brief@team.example' });
    const id = await user.addAgent();
    const [bootstrap, [login]] = [
      (await admin.read('/auth/me')).token.id,
      await admin.history(user.grant.user.id),
    ];
    await expectStatus(200, other.delete(`/admin/tokens/${bootstrap}`));
    await expectStatus(401, admin.get('/auth/me'));

    await hall.sql(
      `WITH aged AS (
         UPDATE registry.audit SET created_at = '2020-01-01 00:00:00' WHERE seq <= (SELECT seq FROM registry.audit WHERE id = $1)
       ), aged_copy AS (
         UPDATE registry.feed SET time = 0 WHERE json::json ->> 'id' = $1::uuid::text
       ) UPDATE registry.tokens SET expires_at = to_char(now() - interval '1 minute', 'YYYY-MM-DD HH24:MI:SS') WHERE id = $2`,
      [login.id, user.grant.token_id],
    );
    assert.equal((await admin.read('/auth/me')).token.id, bootstrap);
    await expectStatus(401, user.get('/auth/me'));
    assert.deepEqual(
      [(await admin.history(user.grant.user.id)).length, (await admin.history(id)).length],
      [0, 1],
    );
    const copies = await hall.sql(
      `SELECT json::json ->> 'target_id' AS id FROM registry.feed WHERE json::json ->> 'target_id' IN ($1, $2)`,
      [user.grant.user.id, id],
    );
    assert.deepEqual(copies, [{ id }]);
    const added = await admin.addAgent({ name: 'Latecomer' });
    assert.equal((await admin.search('Latecomer'))[0], added);
  });
});
