import { z } from 'zod';
import { cursorParam } from './fields.js';
import { AuditEvent, StoredTime } from './registry-feed.js';
import { clamped, Name, Term } from './registry-fields.js';

export const BOOTSTRAP_NAME = 'env-bootstrap';

const Scope = z.enum(['read', 'write', 'admin']);
const Role = z.enum(['user', 'admin']);

export const NewToken = z.object({
  name: Name.refine((name) => name !== BOOTSTRAP_NAME, 'this name is reserved'),
  scope: Scope.default('read'),
});

const TokenSummary = z.object({ id: z.string(), name: z.string(), scope: Scope });

export const CreatedToken = TokenSummary.extend({ token: z.string(), warning: z.string() });
export type CreatedToken = z.infer<typeof CreatedToken>;

export const Tokens = z.object({
  tokens: z.array(
    TokenSummary.extend({
      created_at: StoredTime,
      expires_at: StoredTime.nullable(),
      last_used_at: StoredTime.nullable(),
      revoked_at: StoredTime.nullable(),
    }),
  ),
});
export type Tokens = z.infer<typeof Tokens>;

export const User = z
  .object({
    id: z.string(),
    email: z.string(),
    name: z.string().nullable(),
    role: Role,
    provider: z.string(),
    created_at: StoredTime,
    last_login_at: StoredTime.nullable(),
  })
  .meta({ id: 'User' });
export type User = z.infer<typeof User>;

export const Users = z.object({
  users: z.array(
    User.extend({
      provider_sub: z.string(),
      disabled_at: StoredTime.nullable(),
      agents_owned: z.int(),
      mcp_owned: z.int(),
    }),
  ),
});
export type Users = z.infer<typeof Users>;

export const UserChanges = z.object({ role: Role.optional(), disabled: z.boolean().optional() });

export const ChangedUser = z.object({
  id: z.string(),
  email: z.string(),
  role: Role,
  disabled_at: StoredTime.nullable(),
  sessions_revoked: z.boolean(),
});
export type ChangedUser = z.infer<typeof ChangedUser>;

export const AuthConfig = z.object({
  provider: z.enum(['firebase', 'oidc']),
  enabled: z.boolean(),
  private: z.boolean().describe('Whether every other route needs a token'),
  firebase: z.object({ apiKey: z.string(), projectId: z.string(), authDomain: z.string() }).optional(),
  oidc: z.object({ issuer: z.string(), clientId: z.string() }).optional(),
});
export type AuthConfig = z.infer<typeof AuthConfig>;

export const Login = z.object({ id_token: z.string().min(1) });

export const Session = z.object({
  token: z.string(),
  token_id: z.string(),
  user: User,
  scope: Scope,
  expires_at: StoredTime,
  note: z.string(),
});
export type Session = z.infer<typeof Session>;

export const Identity = z.object({ token: TokenSummary, user: User.nullable(), auth_provider: z.string() });

export const AuditQuery = z.object({
  action: Term.optional(),
  target_type: Term.optional(),
  target_id: Term.optional(),
  limit: clamped(100, 500),
  cursor: cursorParam,
});

export const AuditLog = z.object({
  total: z.int().describe('Entries in this page'),
  entries: z.array(AuditEvent),
});
