import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { it } from 'node:test';
import type { Route } from 'playwright-core';
import type { Hall } from '../support/hall.js';
import type { Issuer } from '../support/issuer.js';
import type { OpenTab, Tab } from './tab.js';

const reply = (route: Route, json: object, status = 200) =>
  route.fulfill({ json, status, headers: { 'access-control-allow-origin': '*' } });

const sendBack = (route: Route, location: string) => route.fulfill({ status: 302, headers: { location } });

/** Plays the pages of an OpenID provider. The hall fetches its keys from the issuer itself. */
async function playOidc(
  tab: Tab,
  issuer: Issuer,
  tokenOrigin: string,
  changes: { state?: string; nonce?: string } = {},
) {
  const origin = `${issuer.env.OIDC_ISSUER}`;
  let asked: Record<string, string> = {};
  const idToken = () =>
    issuer.idToken({ sub: 'visitor', email: 'visitor@example.com', nonce: changes.nonce ?? asked.nonce });
  await tab.page.route(`${origin}/.well-known/*`, (route) =>
    reply(route, { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${tokenOrigin}/token` }),
  );
  await tab.page.route(`${origin}/authorize?*`, async (route) => {
    asked = Object.fromEntries(new URL(route.request().url()).searchParams);
    const answer = asked.response_type === 'code' ? '?code=the-code' : `#id_token=${await idToken()}`;
    await sendBack(route, `${asked.redirect_uri}${answer}&state=${changes.state ?? asked.state}`);
  });
  await tab.page.route(`${origin}/token`, async (route) => {
    const { code, code_verifier, client_id } = route.request().postDataJSON();
    const isRight =
      code === 'the-code' &&
      client_id === issuer.env.OIDC_CLIENT_ID &&
      hash('sha256', code_verifier, 'base64url') === asked.code_challenge;
    await (isRight
      ? reply(route, { id_token: await idToken() })
      : reply(route, { error: 'invalid_grant' }, 400));
  });
  await tab.page.getByRole('button', { name: 'Sign in with' }).click();
}

export function oidcTests(hall: Hall, open: OpenTab, issuer: Issuer): void {
  it('signs in at an OpenID provider by code or by ID token, and revokes the session on the way out', async (t) => {
    const tab = await open(t, 'settings');
    for (const tokenOrigin of [`${issuer.env.OIDC_ISSUER}`, hall.url]) {
      await playOidc(tab, issuer, tokenOrigin);
      await tab.sees('visitor@example.com', tab.region('Signed in'));
      assert.equal(tab.page.url(), `${hall.url}/dashboard#/settings`);
      const authorization = `Bearer ${await tab.page.evaluate("sessionStorage.getItem('guildhall.token')")}`;
      await hall.read('/v1/auth/me', { authorization });
      await tab.press('Sign out');
      await tab.sees('Browsing as a visitor');
      assert.equal((await hall.get('/v1/auth/me', { authorization })).status, 401);
    }
  });

  it('refuses the answer to some other sign-in', async (t) => {
    const tab = await open(t, 'settings');
    await playOidc(tab, issuer, `${issuer.env.OIDC_ISSUER}`, { state: 'other' });
    await tab.sees('That answer belongs to another sign-in');
    await playOidc(tab, issuer, `${issuer.env.OIDC_ISSUER}`, { nonce: 'other' });
    await tab.sees('That token belongs to another sign-in');
    await tab.sees('Browsing as a visitor');
  });
}

/** Plays Firebase's REST API and Google's page inside the browser, so that neither is dialled. */
export async function playFirebase(tab: Tab, issuer: Issuer, email: string): Promise<void> {
  const api = 'https://identitytoolkit.googleapis.com/v1/accounts';
  const authUri = `${tab.hall.url}/stand-in-for-google`;
  await tab.page.route(`${api}:createAuthUri?key=web-key`, async (route) => {
    const { continueUri } = route.request().postDataJSON();
    await tab.page.route(authUri, (page) => sendBack(page, `${continueUri}#id_token=from-google`));
    await reply(route, { authUri, sessionId: 'session' });
  });
  await tab.page.route(`${api}:signInWithIdp?key=web-key`, async (route) => {
    const { requestUri, sessionId } = route.request().postDataJSON();
    const isRight = requestUri.endsWith('#id_token=from-google') && sessionId === 'session';
    await (isRight
      ? reply(route, { idToken: await issuer.idToken({ email }) })
      : reply(route, { error: {} }, 400));
  });
  await tab.press('Sign in with Google');
}
