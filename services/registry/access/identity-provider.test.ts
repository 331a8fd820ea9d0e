import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readSettings } from '#lib/runtime/settings';
import { Issuer } from '../../../e2e/support/issuer.js';
import { Site } from '../../../e2e/support/site.js';
import { idTokenVerifier } from './identity-provider.js';

const issuer = await new Issuer('oidc').start();

test('with no provider set up, no ID token is accepted', async () => {
  await assert.rejects(idTokenVerifier(readSettings({}))(await issuer.idToken()), { status: 401 });
});

test('a provider that is half set up stops the start', () => {
  assert.throws(() => idTokenVerifier(readSettings({ AUTH_PROVIDER: 'oidc' })), /OIDC_ISSUER is not set/);
});

test("a provider's outage is a 503, and sign-in recovers with it", async () => {
  const site = await new Site().start();
  const verify = idTokenVerifier(readSettings({ ...issuer.env, OIDC_ISSUER: site.origin }));
  const token = await issuer.idToken({ iss: site.origin, sub: 'ada' });
  const discovery = { issuer: site.origin, jwks_uri: `${issuer.env.OIDC_ISSUER}/keys` };
  await assert.rejects(verify(token), { status: 503 });
  site.serve('/.well-known/openid-configuration', { ...discovery, issuer: 'https://another.example' });
  await assert.rejects(verify(token), { status: 503 });
  site.serve('/.well-known/openid-configuration', discovery);
  assert.equal((await verify(token)).sub, 'ada');
});
