// Signing in at the hall's identity provider, by redirect and with none of the provider's scripts.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { base64url, decodeJwt } from 'jose';
import type { AuthConfig, Session } from '#lib/api/registry-access';
import { ask, keepToken } from './hall.js';

const ATTEMPT_KEY = 'guildhall.sign-in';
const RETURN_URL = location.origin + location.pathname;

/** What is remembered while the browser is away. */
type Attempt =
  | { provider: 'oidc'; state: string; nonce: string; verifier: string; tokenUrl: string; clientId: string }
  | { provider: 'firebase'; apiKey: string; sessionId: string };

async function callProvider<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init);
  const body = await response.json();
  if (response.ok) return body;
  throw new Error(`The provider refused: ${body.error_description ?? body.error?.message ?? body.error}`);
}

const callFirebase = <T>(action: string, apiKey: string, body: object): Promise<T> =>
  callProvider(
    `https://identitytoolkit.googleapis.com/v1/accounts:${action}?key=${encodeURIComponent(apiKey)}`,
    {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    },
  );

async function beginOidc(issuer: string, clientId: string): Promise<[Attempt, string]> {
  const found = await callProvider<{ authorization_endpoint: string; token_endpoint: string }>(
    `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
  );
  const random = () => bytesToHex(randomBytes(32));
  const [state, nonce, verifier] = [random(), random(), random()];
  // The page may call no origin but the issuer's. Google's token endpoint is elsewhere, and wants a secret too.
  const flow = found.token_endpoint?.startsWith(`${new URL(issuer).origin}/`)
    ? {
        response_type: 'code',
        code_challenge: base64url.encode(sha256(utf8ToBytes(verifier))),
        code_challenge_method: 'S256',
      }
    : { response_type: 'id_token' };
  const url = new URL(found.authorization_endpoint);
  const params = {
    client_id: clientId,
    redirect_uri: RETURN_URL,
    scope: 'openid email profile',
    state,
    nonce,
  };
  for (const [name, value] of Object.entries({ ...params, ...flow })) url.searchParams.set(name, value);
  return [{ provider: 'oidc', state, nonce, verifier, tokenUrl: found.token_endpoint, clientId }, url.href];
}

async function beginFirebase(apiKey: string): Promise<[Attempt, string]> {
  const { authUri, sessionId } = await callFirebase<{ authUri: string; sessionId: string }>(
    'createAuthUri',
    apiKey,
    {
      providerId: 'google.com',
      continueUri: RETURN_URL,
    },
  );
  return [{ provider: 'firebase', apiKey, sessionId }, authUri];
}

export async function beginSignIn({ oidc, firebase }: AuthConfig): Promise<void> {
  const [attempt, url] = await (oidc
    ? beginOidc(oidc.issuer, oidc.clientId)
    : beginFirebase(firebase?.apiKey ?? ''));
  sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify({ attempt, hash: location.hash }));
  location.assign(url);
}

async function idTokenOf(attempt: Attempt, reply: URLSearchParams, requestUri: string): Promise<string> {
  if (reply.has('error'))
    throw new Error(`The provider refused: ${reply.get('error_description') ?? reply.get('error')}`);
  if (attempt.provider === 'firebase') {
    const body = { requestUri, sessionId: attempt.sessionId, returnSecureToken: true };
    return (await callFirebase<{ idToken: string }>('signInWithIdp', attempt.apiKey, body)).idToken;
  }
  if (reply.get('state') !== attempt.state)
    throw new Error('That answer belongs to another sign-in. Try again.');
  const body = new URLSearchParams({
    grant_type: 'authorization_code',
    code: reply.get('code') ?? '',
    redirect_uri: RETURN_URL,
    client_id: attempt.clientId,
    code_verifier: attempt.verifier,
  });
  const idToken =
    reply.get('id_token') ??
    (await callProvider<{ id_token: string }>(attempt.tokenUrl, { method: 'POST', body })).id_token;
  // The hall checks the signature, the issuer and the audience.
  if (decodeJwt(idToken).nonce !== attempt.nonce)
    throw new Error('That token belongs to another sign-in. Try again.');
  return idToken;
}

/** If the provider has just sent the browser back, trades its answer for a session. */
export async function finishSignIn(): Promise<void> {
  const saved = sessionStorage.getItem(ATTEMPT_KEY);
  const { href, search, hash } = location;
  const reply = new URLSearchParams(search || hash.slice(1));
  if (!saved || !['code', 'id_token', 'error'].some((name) => reply.has(name))) return;

  sessionStorage.removeItem(ATTEMPT_KEY);
  const left: { attempt: Attempt; hash: string } = JSON.parse(saved);
  // The answer is a credential, so it leaves the address bar and the history.
  history.replaceState(null, '', RETURN_URL + left.hash);
  dispatchEvent(new HashChangeEvent('hashchange'));
  const id_token = await idTokenOf(left.attempt, reply, href);
  keepToken((await ask<Session>('POST', '/v1/auth/login', { id_token })).data.token);
}
