import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import type { Hall, Json } from '../support/hall.js';
import type { Issuer } from '../support/issuer.js';
import { AGENT, Caller, expectStatus, SERVER } from '../support/registry.js';

const KINDS = [
  'nobody',
  'unknown',
  'revoked',
  'reader',
  'writer',
  'stranger',
  'owner',
  'adminUser',
  'admin',
] as const;

/** The first kind of caller that each level lets in. */
const FIRST_ALLOWED = { read: 'reader', write: 'writer', owner: 'owner', admin: 'adminUser' } as const;

const created_at = '2026-01-01 00:00:00';

/** A route, its level, a sound body, and the status that an allowed caller gets. */
const ROUTES: [string, keyof typeof FIRST_ALLOWED, unknown, number][] = [
  ['GET /auth/me', 'read', undefined, 200],
  ['POST /agents', 'write', AGENT, 201],
  ['POST /agents/import', 'write', { card: { name: 'Pasted', url: 'http://127.0.0.1/' } }, 201],
  ['PUT /agents/{agent}', 'owner', { version: '2' }, 200],
  ['POST /agents/{agent}/refresh', 'owner', undefined, 409],
  ['DELETE /agents/{agent}', 'owner', undefined, 200],
  ['POST /mcp', 'write', SERVER, 201],
  ['POST /mcp/import', 'write', {}, 400],
  ['PUT /mcp/{server}', 'owner', { author: 'Acme' }, 200],
  ['DELETE /mcp/{server}', 'owner', undefined, 200],
  ['GET /admin/tokens', 'admin', undefined, 200],
  ['POST /admin/tokens', 'admin', { name: 'another' }, 201],
  ['DELETE /admin/tokens/{token}', 'admin', undefined, 200],
  ['GET /admin/users', 'admin', undefined, 200],
  ['PUT /admin/users/{user}', 'admin', { role: 'user' }, 200],
  ['GET /admin/audit', 'admin', undefined, 200],
  ['PUT /admin/import/agents/{new}', 'admin', { ...AGENT, created_at }, 200],
  ['PUT /admin/import/mcp/{new}', 'admin', { ...SERVER, created_at }, 200],
];

export function permissionTests(hall: Hall, issuer: Issuer): void {
  let callers: Record<(typeof KINDS)[number], Caller>;
  before(async () => {
    const admin = Caller.admin(hall);
    const [revoked, reader, writer] = [
      await Caller.withToken(hall, 'admin'),
      await Caller.withToken(hall, 'read'),
      await Caller.withToken(hall, 'write'),
    ];
    const signIn = (claims = {}) => Caller.signedIn(hall, issuer, claims);
    const promoted = { sub: 'promoted', email: 'promoted@example.com' };
    await admin.delete(`/admin/tokens/${revoked.grant.id}`);
    await admin.change(`/admin/users/${(await signIn(promoted)).grant.user.id}`, { role: 'admin' });
    callers = {
      ...{
        nobody: new Caller(hall),
        unknown: new Caller(hall, { token: 'agk_unknown' }),
        revoked,
        reader,
        writer,
      },
      ...{ stranger: await signIn(), owner: await signIn(), adminUser: await signIn(promoted), admin },
    };
  });

  test('each protected route lets in exactly the callers that it should, bare and under /v1', async () => {
    const { owner, revoked, stranger } = callers;
    const ids = {
      agent: await owner.addAgent(),
      server: await owner.addServer(),
      token: revoked.grant.id,
      user: stranger.grant.user.id,
      new: 'restored',
    };
    for (const [route, level, body, allowed] of ROUTES) {
      const [method = '', path = ''] = route.replace(/\{(\w+)\}/, (_, name) => ids[name]).split(' ');
      const firstAllowed = KINDS.indexOf(FIRST_ALLOWED[level]);
      const expected = KINDS.map((_, rank) =>
        rank >= firstAllowed ? allowed : rank < KINDS.indexOf('reader') ? 401 : 403,
      );
      for (const prefix of ['', '/v1']) {
        const answers = await Promise.all(
          KINDS.map((kind) => hall.request(method, prefix + path, body, callers[kind].headers)),
        );
        assert.deepEqual(
          answers.map(({ status }) => status),
          expected,
          route,
        );
      }
    }
  });

  test('every route that documents a scope refuses callers below it, and every admin path documents one', async () => {
    const { paths } = await hall.read('/openapi.json');
    const below = { read: callers.nobody, write: callers.reader, admin: callers.writer };
    for (const [path, methods] of Object.entries<Json>(paths)) {
      for (const [method, { security }] of Object.entries<Json>(methods)) {
        const scope = security?.[0].token?.[0];
        if (path.includes('/admin/')) assert.equal(scope, 'admin', path);
        if (!scope) continue;
        const send = ({ headers }: Caller) =>
          hall.request(method.toUpperCase(), path.replace(/\{\w+\}/g, 'x'), undefined, headers);
        assert.deepEqual(
          [(await send(callers.nobody)).status, (await send(below[scope])).status],
          [401, scope === 'read' ? 401 : 403],
          path,
        );
      }
    }
  });

  test('interop 6: nobody else can repoint a listing, and ownership is checked before the body', async () => {
    const { owner, stranger, nobody } = callers;
    const path = `/agents/${await owner.addAgent({ endpoint_url: 'http://127.0.0.1/mine' })}`;
    const before = await nobody.read(path);
    await expectStatus(403, stranger.put(path, { endpoint_url: 'http://127.0.0.1/theirs' }));
    await expectStatus(401, nobody.put(path, { endpoint_url: 'http://127.0.0.1/theirs' }));
    await expectStatus(403, stranger.put(path, '{'));
    assert.deepEqual(await nobody.read(path), before);
  });
}
