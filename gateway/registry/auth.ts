import { AuthConfig, Identity, Login, Session } from '#lib/api/registry-access';
import { Ok } from '#lib/api/registry-fields';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry as surface } from '../surfaces.js';

export const authRoutes = ({ services: { registry } }: Runtime): Route[] => [
  route({
    surface,
    method: 'get',
    path: '/auth/config',
    summary: 'How to sign in',
    auth: 'never',
    response: AuthConfig,
    handle: ({ call }) => registry.getAuthConfig({}, call),
  }),
  route({
    surface,
    method: 'post',
    path: '/auth/login',
    summary: "Exchange the identity provider's ID token for a token of this hall",
    auth: 'never',
    body: jsonBody(Login),
    response: Session,
    handle: ({ body, call }) => registry.logIn({ body }, call),
  }),
  route({
    surface,
    method: 'get',
    path: '/auth/me',
    summary: 'Your token and user',
    auth: 'read',
    response: Identity,
    handle: ({ call }) => registry.getIdentity({}, call),
  }),
  route({
    surface,
    method: 'post',
    path: '/auth/logout',
    summary: 'End the login whose token is sent',
    auth: 'optional',
    response: Ok,
    handle: ({ call }) => registry.logOut({}, call),
  }),
];
