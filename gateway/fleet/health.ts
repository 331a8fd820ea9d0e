import { PageQuery } from '#lib/api/fields';
import { AgentHealth, FleetHealth, FleetHealthQuery } from '#lib/api/health';
import { IdParams } from '#lib/api/registry-fields';
import { ID_PATTERN } from '#lib/protocol/event';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';

export const healthRoutes = ({ services: { 'health-checker': health } }: Runtime): Route[] => [
  route({
    surface: registry,
    method: 'get',
    path: '/agents/:id/health',
    when: (req) => !ID_PATTERN.test(`${req.params.id}`),
    summary: "A registered agent's uptime and checks over the last 24 hours",
    params: IdParams,
    query: PageQuery,
    response: AgentHealth,
    handle: ({ params, query, call }) => health.getHealth({ ...params, ...query }, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/health',
    prefixes: ['/v1'],
    summary: "List every registered agent's uptime and last 24 checks",
    query: FleetHealthQuery,
    response: FleetHealth,
    handle: ({ query, call }) => health.listHealth(query, call),
  }),
];
