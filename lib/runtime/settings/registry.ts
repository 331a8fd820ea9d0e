import { z } from 'zod';
import { parseRule } from '../outbound/addresses.js';
import { choice, httpUrl, list, whole } from './fields.js';

const rules = list.transform((items, context) =>
  items.flatMap((item) => {
    const rule = parseRule(item);
    const message = `"${item}" is not loopback, private, a range such as 10.0.0.0/8, or a host with an optional port`;
    if (!rule) context.addIssue({ code: 'custom', message });
    return rule ?? [];
  }),
);

const emails = list.transform((items) => items.map((item) => item.toLowerCase()));

export const registrySettings = {
  ADMIN_TOKEN: z
    .string()
    .refine(
      (token) => token !== 'change-me-before-deploy',
      'that value is public; choose another, or leave it unset',
    )
    .optional(),
  ADMIN_EMAILS: emails.prefault(''),
  PRIVATE: z.stringbool().default(false),
  ALLOWED_EMAILS: emails.prefault(''),
  SESSION_HOURS: whole(87_600).pipe(z.number().min(1)).default(720),
  AUDIT_RETENTION_DAYS: whole(36_500).default(0),

  AUTH_PROVIDER: choice('firebase', 'oidc').default('firebase'),
  FIREBASE_PROJECT_ID: z.string().optional(),
  FIREBASE_API_KEY: z.string().optional(),
  FIREBASE_AUTH_DOMAIN: z.string().optional(),
  FIREBASE_JWKS_URL: httpUrl.default(
    'https://www.googleapis.com/service_accounts/v1/jwk/securetoken@system.gserviceaccount.com',
  ),
  // Tokens must name the issuer exactly, so a trailing slash is kept.
  OIDC_ISSUER: z.url({ protocol: /^https?$/ }).optional(),
  OIDC_CLIENT_ID: z.string().optional(),

  OUTBOUND_ALLOW: rules.prefault(''),
  OUTBOUND_DENY: rules.prefault(''),
};
