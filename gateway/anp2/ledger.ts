import { Economy, EconomyQuery } from '#lib/api/economy';
import { AgentKeyParams } from '#lib/api/fields';
import { Statement, StatementQuery, Tasks, TasksQuery } from '#lib/api/tasks';
import { Balances, BalancesQuery } from '#lib/api/transparency';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { registry } from '../surfaces.js';

export const ledgerRoutes = ({ services: { ledger } }: Runtime): Route[] => [
  route({
    surface: registry,
    method: 'get',
    path: '/tasks',
    summary: 'List tasks, newest first',
    query: TasksQuery,
    response: Tasks,
    handle: ({ query, call }) => ledger.listTasks(query, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/ledger',
    summary: 'List every balance, now or at one place in the log',
    query: BalancesQuery,
    response: Balances,
    handle: ({ query: { at_seq, ...paging }, call }) =>
      ledger.listBalances({ atSeq: at_seq, ...paging }, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/ledger/:agent_id',
    summary: "A key's statement, newest entry first",
    params: AgentKeyParams,
    query: StatementQuery,
    response: Statement,
    handle: ({ params, query, call }) => ledger.getStatement({ id: params.agent_id, ...query }, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/economy',
    summary: 'Tasks and payments, in all and by the hour',
    query: EconomyQuery,
    response: Economy,
    handle: ({ query, call }) => ledger.getEconomy(query, call),
  }),
];
