import type { Settings } from '#lib/runtime/settings';

/** Signing in is the one thing for which the page talks to anyone but the hall. */
function signInOrigin({ AUTH_PROVIDER, OIDC_ISSUER, FIREBASE_API_KEY }: Settings): string | undefined {
  if (AUTH_PROVIDER === 'oidc') return OIDC_ISSUER && new URL(OIDC_ISSUER).origin;
  return FIREBASE_API_KEY && 'https://identitytoolkit.googleapis.com';
}

/** The dashboard's Content Security Policy: nothing inline, and no string ever becomes markup. */
export const policyOf = (settings: Settings): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    `connect-src 'self' ${signInOrigin(settings) ?? ''}`.trim(),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ');
