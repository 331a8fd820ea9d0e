import { z } from 'zod';
import { cursorParam } from '#lib/api/fields';
import { Invocations, Report, Reported } from '#lib/api/invocations';
import { clamped, IdParams } from '#lib/api/registry-fields';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry } from '../surfaces.js';

export const reportRoutes = ({ services }: Runtime): Route[] => [
  route({
    surface: registry,
    method: 'post',
    path: '/agents/:id/report',
    summary: 'Report a call that you made to an agent yourself',
    auth: 'optional',
    params: IdParams,
    body: jsonBody(Report),
    response: Reported,
    handle: ({ params, body, req, call }) =>
      services.registry.reportInvocation(
        { agentId: params.id, body, callerId: req.get('X-Caller-ID') },
        call,
      ),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/agents/:id/invocations',
    summary: "An agent's calls, newest first",
    params: IdParams,
    query: z.object({ limit: clamped(50, 200), cursor: cursorParam }),
    response: Invocations,
    handle: ({ params, query, call }) =>
      services.registry.listInvocations({ agentId: params.id, ...query }, call),
  }),
];
