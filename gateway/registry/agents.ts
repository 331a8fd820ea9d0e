import type { Request } from 'express';
import { z } from 'zod';
import {
  Agent,
  AgentCard,
  AgentChanges,
  AgentImport,
  Agents,
  AgentsQuery,
  CreatedAgent,
  NewAgent,
} from '#lib/api/registry-agents';
import { IdParams, Ok } from '#lib/api/registry-fields';
import { ID_PATTERN } from '#lib/protocol/event';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry as surface } from '../surfaces.js';
import { numberedPage } from './paging.js';

/** On a bare path, 64 hex characters is a network agent. */
export const isRegisteredId = ({ params, path }: Request): boolean =>
  !ID_PATTERN.test(String(params.id)) || path.startsWith('/v1/');

const one = { surface, path: '/agents/:id', params: IdParams };

export const agentRoutes = ({ services: { registry } }: Runtime): Route[] => [
  route({
    ...one,
    method: 'get',
    when: isRegisteredId,
    summary: 'A registered agent',
    auth: 'optional',
    response: Agent,
    handle: ({ params, call }) => registry.getAgent(params, call),
  }),
  ...['agent.json', 'agent-card.json'].map((file) =>
    route({
      ...one,
      method: 'get',
      path: `/agents/:id/.well-known/${file}`,
      summary: "A registered agent's A2A card",
      response: AgentCard,
      handle({ params, call, req, res }) {
        res.vary('A2A-Version');
        return registry.getCard({ ...params, version: req.get('A2A-Version') }, call);
      },
    }),
  ),
  route({
    surface,
    prefixes: ['/v1'],
    method: 'get',
    path: '/agents',
    summary: 'Registered agents, newest first',
    auth: 'optional',
    query: AgentsQuery,
    response: Agents,
    handle: ({ query, call }) =>
      numberedPage('agents', query, (range) => registry.listAgents({ ...query, ...range }, call)),
  }),
  route({
    surface,
    method: 'post',
    path: '/agents',
    summary: 'Register an agent',
    auth: 'write',
    body: jsonBody(NewAgent),
    status: 201,
    response: CreatedAgent,
    handle: ({ body, call }) => registry.createAgent({ body }, call),
  }),
  route({
    ...one,
    method: 'put',
    summary: 'Change an agent that you own',
    auth: 'write',
    body: jsonBody(AgentChanges),
    response: Agent,
    handle: ({ params, body, call }) => registry.updateAgent({ ...params, body }, call),
  }),
  route({
    ...one,
    method: 'delete',
    summary: 'Delete an agent that you own. Setting its status to active brings it back',
    auth: 'write',
    response: Ok,
    handle: ({ params, call }) => registry.deleteAgent(params, call),
  }),
  route({
    surface,
    method: 'post',
    path: '/agents/import',
    summary: 'Register an agent from its A2A card',
    auth: 'write',
    body: jsonBody(AgentImport),
    status: 201,
    response: CreatedAgent,
    handle: ({ body, call }) => registry.importAgent({ body }, call),
  }),
  route({
    ...one,
    method: 'post',
    path: '/agents/:id/refresh',
    summary: "Fetch an imported agent's card again",
    auth: 'write',
    response: Agent,
    handle: ({ params, call }) => registry.refreshAgent(params, call),
  }),
  route({
    ...one,
    method: 'get',
    path: '/agents/:id/original-card',
    summary: 'An imported card as it came, with its signatures',
    response: z.looseObject({}),
    handle: ({ params, call }) => registry.getOriginalCard(params, call),
  }),
];
