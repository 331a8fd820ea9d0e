import assert from 'node:assert/strict';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { before, test } from 'node:test';
import { UnsecuredJWT } from 'jose';
import type { Hall } from '../support/hall.js';
import type { Issuer } from '../support/issuer.js';
import { Caller, expectStatus, logIn, SYSTEM_USER } from '../support/registry.js';

export const ADMIN_EMAILS = 'Chief@example.com, late@example.com';

export function accessTests(hall: Hall, issuer: Issuer): void {
  let admin: Caller;
  before(() => {
    admin = Caller.admin(hall);
  });
  const signIn = (claims = {}) => Caller.signedIn(hall, issuer, claims);

  test('a token is shown once, records its use, and stops working the moment it is revoked', async () => {
    const grant = await expectStatus(201, admin.post('/admin/tokens', { name: ' CI ' }));
    assert.match(grant.token, /^agk_[\w-]{43}$/);
    const reader = new Caller(hall, grant);
    assert.deepEqual(await reader.read('/auth/me'), {
      token: { id: grant.id, name: 'CI', scope: 'read' },
      user: null,
      auth_provider: 'oidc',
    });
    await expectStatus(200, admin.delete(`/admin/tokens/${grant.id}`));
    for (const _ of [1, 2]) await expectStatus(401, reader.get('/auth/me'));
    await reader.read('/agents');

    const tokens = (await hall.pages('/admin/tokens?limit=2', hall.admin)).flatMap((page) => page.tokens);
    assert.ok(tokens[0].id === grant.id && tokens[0].last_used_at && tokens[0].revoked_at);
    assert.equal(tokens.at(-1).name, 'env-bootstrap');
    const history = await admin.history(grant.id);
    assert.deepEqual(
      history.map(({ action }) => action),
      ['token.create', 'token.revoke'],
    );
    assert.ok(!JSON.stringify([tokens, history]).includes(grant.token));
    await expectStatus(400, admin.delete(`/admin/tokens/${tokens.at(-1).id}`), /itself/);
    await expectStatus(404, admin.delete('/admin/tokens/nothing'));
  });

  test('registry fault 35: a bad token name is a 400, and a known address under a new subject a 409', async () => {
    for (const name of [5, ' ', 'env-bootstrap'])
      await expectStatus(400, admin.post('/admin/tokens', { name }), /^name: /);
    const { email } = (await signIn()).grant.user;
    await expectStatus(409, logIn(hall, issuer, { email: email.toUpperCase() }));
  });

  test('registry fault 3: a user owns what they make, and an admin can hand it on', async () => {
    const [ada, bob] = [await signIn({ name: 'Ada' }), await signIn()];
    const { user, scope } = ada.grant;
    assert.deepEqual(
      [(await ada.read('/auth/me')).user, user.name, user.role, scope],
      [user, 'Ada', 'user', 'write'],
    );
    const [id] = [await ada.addAgent(), await ada.addServer()];
    const mine = async (caller: Caller) =>
      (await caller.read('/agents?mine=true')).agents.map(({ id }) => id);
    assert.deepEqual([await mine(ada), await mine(bob)], [[id], []]);
    await expectStatus(401, admin.get('/agents?mine=true'));
    const listed = (await admin.read('/admin/users')).users.find(({ id }) => id === user.id);
    assert.deepEqual([listed.agents_owned, listed.mcp_owned], [1, 1]);
    assert.equal((await admin.history(id))[0].actor_name, user.email);

    const handOver = { owner_user_id: bob.grant.user.id };
    await expectStatus(403, ada.put(`/agents/${id}`, handOver));
    await expectStatus(400, admin.put(`/agents/${id}`, { owner_user_id: 'nobody' }), /^owner_user_id: /);
    await admin.change(`/agents/${id}`, handOver);
    await bob.change(`/agents/${id}`, { name: 'Mine now' });
    await expectStatus(403, ada.put(`/agents/${id}`, { name: 'Still mine' }));

    await expectStatus(200, admin.delete(`/agents/${id}`));
    await admin.change(`/agents/${id}`, { owner_user_id: SYSTEM_USER });
    await expectStatus(403, bob.put(`/agents/${id}`, { status: 'active' }));
    assert.equal((await admin.read(`/agents/${id}`)).lifecycle, 'deleted');
  });

  test('registry fault 4: a write token manages what it made, and nothing else', async () => {
    const [ci, other] = [await Caller.withToken(hall, 'write'), await Caller.withToken(hall, 'write')];
    const path = `/agents/${await ci.addAgent()}`;
    assert.equal((await ci.change(path, { version: '2' })).owner_user_id, SYSTEM_USER);
    await expectStatus(403, other.delete(path));
    await expectStatus(403, ci.delete(`/agents/${await admin.addAgent()}`));
    await expectStatus(200, ci.delete(path));
  });

  test('registry fault 20: only a verified address signs in, a listed one starts as an admin, and logins expire', async () => {
    const claims = { sub: randomUUID(), email: 'late@example.com' };
    for (const email_verified of [false, 'false', undefined]) {
      for (const who of [claims, {}])
        await expectStatus(403, logIn(hall, issuer, { ...who, email_verified }), /verify your e-mail/);
    }
    const { grant } = await signIn(claims);
    assert.deepEqual([grant.user.role, grant.scope], ['admin', 'admin']);
    assert.equal(Math.round((Date.parse(`${grant.expires_at}Z`) - Date.now()) / 86_400_000), 30);

    await admin.change(`/admin/users/${grant.user.id}`, { role: 'user' });
    assert.equal((await signIn(claims)).grant.scope, 'write');
  });

  test('of several subjects that sign in at once with one address, one gets it', async () => {
    const email = `${randomUUID()}@example.com`;
    const answers = await Promise.all([1, 2, 3, 4].map(() => logIn(hall, issuer, { email })));
    assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 409, 409, 409]);
  });

  test('an admin cannot demote herself, or change the system user', async () => {
    const chief = await signIn({ email: 'CHIEF@example.com' });
    assert.equal(chief.grant.scope, 'admin');
    for (const change of [{ role: 'user' }, { disabled: true }])
      await expectStatus(400, chief.put(`/admin/users/${chief.grant.user.id}`, change), /yourself/);
    await expectStatus(400, chief.put(`/admin/users/${SYSTEM_USER}`, { role: 'user' }), /system user/);
  });

  test('an ID token that is forged, expired, incomplete or meant for another is refused', async () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const faults = [
      { aud: 'another' },
      { iss: 'http://127.0.0.1' },
      { exp: 1 },
      { exp: undefined },
      { email: undefined },
      { sub: '' },
    ];
    const tokens = [
      ...faults.map((claims) => issuer.idToken(claims)),
      issuer.idToken({}, privateKey),
      new UnsecuredJWT({}).encode(),
      'junk',
    ];
    for (const id_token of await Promise.all(tokens))
      await expectStatus(401, hall.post('/auth/login', { id_token }), /^id_token: /);
    await expectStatus(400, hall.post('/auth/login', {}));
  });

  test('registry fault 24: logging out ends a login, and no other kind of token', async () => {
    const user = await signIn();
    for (const caller of [admin, user, new Caller(hall)])
      await expectStatus(200, caller.post('/auth/logout', ''));
    await admin.read('/auth/me');
    await expectStatus(401, user.get('/auth/me'));
    const [{ action, target_type }] = await admin.history(user.grant.token_id);
    assert.deepEqual([action, target_type], ['user.logout', 'token']);
  });

  test('registry fault 36: only a real change to a user revokes their tokens, and types are strict', async () => {
    const claims = { sub: randomUUID(), email: `${randomUUID()}@example.com` };
    const user = await signIn(claims);
    const path = `/admin/users/${user.grant.user.id}`;
    await expectStatus(400, admin.put(path, { disabled: 'false' }), /^disabled: /);
    assert.equal((await admin.change(path, { disabled: false, role: 'user' })).sessions_revoked, false);
    await user.read('/auth/me');

    assert.equal((await admin.change(path, { disabled: true })).sessions_revoked, true);
    await expectStatus(401, user.get('/auth/me'));
    await expectStatus(403, logIn(hall, issuer, claims), /disabled/);
    await admin.change(path, { disabled: false, role: 'admin' });
    assert.equal((await signIn(claims)).grant.scope, 'admin');
  });
}
