import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Site } from '../../../e2e/support/site.js';
import { Lifetime } from '../lifetime.js';
import { readSettings } from '../settings.js';
import { Outbound } from './client.js';

const lifetime = new Lifetime();
const outbound = new Outbound({ settings: readSettings({}), lifetime });
const site = await new Site().start();
const grants = [site.origin];
after(() => lifetime.stop());

test('a socket that a granted call left open serves only granted calls', async () => {
  const url = site.serve('/port', (req, res) => res.end(`${req.socket.remotePort}`));
  const portOf = async () => (await outbound.request(url, { grants })).body.toString();
  assert.equal(await portOf(), await portOf());
  site.requests.length = 0;
  await assert.rejects(outbound.request(url), { kind: 'refused', message: /OUTBOUND_ALLOW/ });
  await assert.rejects(outbound.request(url, { grants: ['http://127.0.0.1'] }), { kind: 'refused' });
  assert.deepEqual(site.requests, []);
});

test('a name or a disguised address is judged by what it resolves to', async () => {
  site.requests.length = 0;
  for (const origin of [
    'http://localhost',
    'https://localhost',
    'http://2130706433',
    'http://[::ffff:127.0.0.1]',
  ]) {
    await assert.rejects(outbound.request(`${origin}:${site.port}/`), {
      kind: 'refused',
      message: /loopback/,
    });
  }
  await assert.rejects(outbound.request(`http://a:b@127.0.0.1:${site.port}/`, { grants }), {
    kind: 'refused',
  });
  await assert.rejects(outbound.request(`ftp://127.0.0.1:${site.port}/`, { grants }), { kind: 'refused' });
  assert.deepEqual(site.requests, []);
  const named = `http://localhost:${site.port}`;
  assert.equal((await outbound.request(named, { grants: [named] })).status, 404);
});

test('registry fault 16: a redirect is a reply like any other', async () => {
  const url = site.serve('/moved', (_req, res) => res.writeHead(307, { location: '/there' }).end());
  assert.equal((await outbound.request(url, { grants })).status, 307);
  assert.ok(!site.requests.includes('/there'));
});

test('a reply is bounded in size and in time, body included', async () => {
  const long = site.serve('/long', 'x'.repeat(100_000));
  assert.equal((await outbound.request(long, { grants, maxBytes: 100_000 })).body.length, 100_000);
  await assert.rejects(outbound.request(long, { grants, maxBytes: 99_999 }), { kind: 'too-large' });
  assert.equal(
    (await outbound.request(long, { grants, maxBytes: 3, truncate: true })).body.toString(),
    'xxx',
  );

  const endless = site.serve('/endless', (_req, res) => res.flushHeaders());
  for (const url of [endless, site.serve('/silent', () => {})])
    await assert.rejects(outbound.request(url, { grants, timeoutMs: 100 }), { kind: 'timeout' });
  assert.equal((await outbound.request(endless, { grants, maxBytes: 0, truncate: true })).status, 200);
});

test('a broken connection is a network error that shows no path or query', async () => {
  const cutOff = site.serve('/cut?key=hunter2', (req, res) => res.write('half', () => req.socket.destroy()));
  const upgrade = site.serve('/up', (_req, res) =>
    res.writeHead(101, { connection: 'upgrade', upgrade: 'other' }).end(),
  );
  for (const url of [cutOff, upgrade])
    await assert.rejects(outbound.request(url, { grants }), { kind: 'network', message: /^[^?]+$/ });
});
