import { generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { type JWTPayload, SignJWT } from 'jose';
import { Site } from './site.js';

const AUDIENCE = 'test-project';
const KEY_ID = 'key-1';

/** An identity provider on loopback, which stands in for an OpenID Connect one or for Firebase. */
export class Issuer {
  readonly #site = new Site();
  readonly #keys = generateKeyPairSync('rsa', { modulusLength: 2048 });

  constructor(readonly kind: 'oidc' | 'firebase') {}

  async start(): Promise<this> {
    const site = await this.#site.start();
    const key = { ...this.#keys.publicKey.export({ format: 'jwk' }), kid: KEY_ID };
    const jwks_uri = site.serve('/keys', { keys: [key] });
    site.serve('/.well-known/openid-configuration', { issuer: site.origin, jwks_uri });
    return this;
  }

  /** The settings of a hall that trusts it. */
  get env(): Record<string, string> {
    const { origin } = this.#site;
    return this.kind === 'oidc'
      ? { AUTH_PROVIDER: 'oidc', OIDC_ISSUER: origin, OIDC_CLIENT_ID: AUDIENCE }
      : { FIREBASE_PROJECT_ID: AUDIENCE, FIREBASE_API_KEY: 'web-key', FIREBASE_JWKS_URL: `${origin}/keys` };
  }

  /** An ID token for a new, verified user, unless the claims say otherwise. */
  idToken(claims: JWTPayload = {}, key: KeyObject = this.#keys.privateKey): Promise<string> {
    const iss = this.kind === 'oidc' ? this.#site.origin : `https://securetoken.google.com/${AUDIENCE}`;
    const sub = randomUUID();
    const exp = Math.floor(Date.now() / 1000) + 3600;
    return new SignJWT({
      iss,
      aud: AUDIENCE,
      sub,
      exp,
      email: `${sub}@example.com`,
      email_verified: true,
      ...claims,
    })
      .setProtectedHeader({ alg: 'RS256', kid: KEY_ID })
      .sign(key);
  }
}
