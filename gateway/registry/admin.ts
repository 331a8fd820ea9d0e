import { z } from 'zod';
import { PageQuery } from '#lib/api/fields';
import {
  AuditLog,
  AuditQuery,
  ChangedUser,
  CreatedToken,
  NewToken,
  Tokens,
  UserChanges,
  Users,
} from '#lib/api/registry-access';
import { Agent, RestoredAgent } from '#lib/api/registry-agents';
import { Ok, RestoredIdParams, Term } from '#lib/api/registry-fields';
import { McpServer, RestoredMcpServer } from '#lib/api/registry-mcp';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry as surface } from '../surfaces.js';

const admin = { surface, auth: 'admin' } as const;
const params = z.object({ id: Term });

export const adminRoutes = ({ services: { registry } }: Runtime): Route[] => [
  route({
    ...admin,
    method: 'post',
    path: '/admin/tokens',
    summary: 'Make a token',
    body: jsonBody(NewToken),
    status: 201,
    response: CreatedToken,
    handle: ({ body, call }) => registry.createToken({ body }, call),
  }),
  route({
    ...admin,
    method: 'get',
    path: '/admin/tokens',
    summary: 'Tokens, with logins and revoked ones',
    query: PageQuery,
    response: Tokens,
    handle: ({ query, call }) => registry.listTokens(query, call),
  }),
  route({
    ...admin,
    method: 'delete',
    path: '/admin/tokens/:id',
    summary: 'Revoke a token',
    params,
    response: Ok,
    handle: ({ params, call }) => registry.revokeToken(params, call),
  }),
  route({
    ...admin,
    method: 'get',
    path: '/admin/users',
    summary: 'Users',
    query: PageQuery,
    response: Users,
    handle: ({ query, call }) => registry.listUsers(query, call),
  }),
  route({
    ...admin,
    method: 'put',
    path: '/admin/users/:id',
    summary: "Change a user's role, or disable them",
    params,
    body: jsonBody(UserChanges),
    response: ChangedUser,
    handle: ({ params, body, call }) => registry.updateUser({ ...params, body }, call),
  }),
  route({
    ...admin,
    method: 'get',
    path: '/admin/audit',
    summary: 'The audit log, newest first',
    query: AuditQuery,
    response: AuditLog,
    handle: ({ query: { target_type, target_id, ...query }, call }) =>
      registry.listAudit({ ...query, targetType: target_type, targetId: target_id }, call),
  }),
  route({
    ...admin,
    method: 'put',
    path: '/admin/import/agents/:id',
    summary: 'Restore an agent from another registry, under its own id',
    params: RestoredIdParams,
    body: jsonBody(RestoredAgent),
    response: Agent,
    handle: ({ params, body, call }) => registry.restoreAgent({ ...params, body }, call),
  }),
  route({
    ...admin,
    method: 'put',
    path: '/admin/import/mcp/:id',
    summary: 'Restore an MCP server from another registry, under its own id',
    params: RestoredIdParams,
    body: jsonBody(RestoredMcpServer),
    response: McpServer,
    handle: ({ params, body, call }) => registry.restoreMcpServer({ ...params, body }, call),
  }),
];
