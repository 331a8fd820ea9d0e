import { z } from 'zod';
import { AgentKeyParams, cursorParam, TaskParams } from '#lib/api/fields';
import { Credit, creditOf, TaskThread } from '#lib/api/tasks';
import { document } from '#lib/runtime/document';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const taskRoutes = ({ services: { ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/task/:task_id',
    summary: "A task's status, panel and events",
    params: TaskParams,
    query: z.object({ cursor: cursorParam }),
    response: TaskThread,
    handle: ({ params, query, call }) => ledger.getTask({ id: params.task_id, ...query }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/agents/:agent_id/credit',
    summary: "A key's balance",
    params: AgentKeyParams,
    response: Credit,
    handle: async ({ params: { agent_id: id }, call }) =>
      document(creditOf(id, await ledger.getAccount({ id }, call))),
  }),
];
