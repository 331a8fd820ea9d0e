import { z } from 'zod';
import { A2aRequest, ProxyOff, TaskAnswer, TaskFailure, TaskRequest } from '#lib/api/invocations';
import { IdParams } from '#lib/api/registry-fields';
import { jsonBody, type Route, route } from '../route.js';
import { registry, type Surface } from '../surfaces.js';
import { carryA2a } from './a2a.js';
import type { AgentProxy } from './proxy.js';
import { carryTask } from './tasks.js';

const Version = z.string().regex(/^\d+(\.\d+){0,2}$/, 'expected a version such as 1.0');

const failingWith = (failure: z.ZodType): Surface => ({
  ...registry,
  errorSchema: z.union([registry.errorSchema, ProxyOff, failure]),
});

export const proxyRoutes = (proxy: AgentProxy): Route[] => [
  route({
    surface: failingWith(z.unknown().describe("The agent's own error")),
    method: 'post',
    path: '/agents/:id/a2a',
    summary:
      "Speak A2A's JSON-RPC with an agent through the hall, which passes on its status, body or stream",
    auth: 'optional',
    params: IdParams,
    query: z.object({ 'A2A-Version': Version.optional().describe('In place of the header') }),
    body: jsonBody(A2aRequest),
    response: 'application/json',
    handle: (input) =>
      proxy.admit(input, (exchange) => carryA2a(proxy, exchange, input.body, input.query['A2A-Version'])),
  }),
  route({
    surface: failingWith(TaskFailure),
    method: 'post',
    path: '/agents/:id/tasks',
    summary: "Send an agent a task through the hall. The agent's 202 or event stream is passed on as such",
    auth: 'optional',
    params: IdParams,
    body: jsonBody(TaskRequest),
    response: TaskAnswer,
    handle: (input) => proxy.admit(input, (exchange) => carryTask(proxy, exchange, input.body)),
  }),
];
