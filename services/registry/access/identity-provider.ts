// Checks the ID tokens of Firebase or of an OpenID Connect provider. The operator chose it, so it is dialled unguarded.

import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from 'jose';
import { z } from 'zod';
import type { AuthConfig } from '#lib/api/registry-access';
import { Term } from '#lib/api/registry-fields';
import { log } from '#lib/runtime/log';
import { messageOf, Refusal, unavailable } from '#lib/runtime/refusal';
import { required, type Settings } from '#lib/runtime/settings';

const DISCOVERY_TIMEOUT_MS = 5000;
const CLOCK_TOLERANCE_S = 30;
const ASYMMETRIC = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512', 'EdDSA'];

const Claims = z.object({
  iss: z.string(),
  sub: Term.min(1).max(255),
  email: Term.max(320).regex(/^\S+@\S+$/),
  // Amazon Cognito sends it as text.
  email_verified: z
    .unknown()
    .optional()
    .transform((flag) => flag === true || flag === 'true'),
  name: Term.max(200).nullable().catch(null),
});
export type Claims = z.infer<typeof Claims>;

interface Provider {
  issuer: string;
  audience: string;
  algorithms: string[];
  findKeys(): Promise<string>;
}

export function authConfig(settings: Settings): AuthConfig {
  const {
    AUTH_PROVIDER: provider,
    FIREBASE_PROJECT_ID: projectId = '',
    FIREBASE_API_KEY: apiKey = '',
  } = settings;
  const common = { provider, private: settings.PRIVATE };
  if (provider === 'oidc') {
    const oidc = {
      issuer: required(settings, 'OIDC_ISSUER'),
      clientId: required(settings, 'OIDC_CLIENT_ID'),
    };
    return { ...common, enabled: true, oidc };
  }
  const authDomain = settings.FIREBASE_AUTH_DOMAIN ?? (projectId && `${projectId}.firebaseapp.com`);
  return { ...common, enabled: Boolean(apiKey && projectId), firebase: { apiKey, projectId, authDomain } };
}

function providerOf(settings: Settings): Provider | undefined {
  const { oidc, firebase } = authConfig(settings);
  if (oidc)
    return {
      issuer: oidc.issuer,
      audience: oidc.clientId,
      algorithms: ASYMMETRIC,
      findKeys: () => discover(oidc.issuer),
    };
  if (!firebase?.projectId) return undefined;
  return {
    issuer: `https://securetoken.google.com/${firebase.projectId}`,
    audience: firebase.projectId,
    algorithms: ['RS256'],
    findKeys: async () => settings.FIREBASE_JWKS_URL,
  };
}

async function discover(issuer: string): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS) });
  return z.object({ issuer: z.literal(issuer), jwks_uri: z.url() }).parse(await response.json()).jwks_uri;
}

/** Gives a token's claims, or refuses: 401 for the token's fault, and 503 for the provider's. */
export function idTokenVerifier(settings: Settings): (idToken: string) => Promise<Claims> {
  const provider = providerOf(settings);
  if (!provider) return () => Promise.reject(new Refusal(401, 'sign-in is not set up on this hall'));

  const { findKeys, ...expected } = provider;
  let keys: JWTVerifyGetKey | undefined;
  const keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      keys ??= createRemoteJWKSet(new URL(await findKeys()));
      return await keys(header, token);
    } catch (err) {
      if (err instanceof errors.JWKSNoMatchingKey || err instanceof errors.JWKSMultipleMatchingKeys)
        throw err;
      log.warn({ err }, "cannot fetch the identity provider's keys");
      throw unavailable('the identity provider is unavailable', err);
    }
  };

  return async (idToken) => {
    const options = { ...expected, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_S };
    const { payload } = await jwtVerify(idToken, keyFor, options).catch((error: unknown) => {
      throw error instanceof Refusal ? error : new Refusal(401, `id_token: ${messageOf(error)}`);
    });
    const claims = Claims.safeParse(payload);
    if (!claims.success) throw new Refusal(401, 'id_token: it needs a subject and an e-mail address');
    return claims.data;
  };
}
