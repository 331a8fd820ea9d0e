import { PageQuery } from '#lib/api/fields';
import {
  ActiveRollbacks,
  Branches,
  Checkpoints,
  Phase,
  ProposalsQuery,
  Relays,
  Rollbacks,
  Schemas,
  SovereignState,
} from '#lib/api/governance';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const governanceRoutes = ({ services: { relay, ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/relays',
    summary: "Each operator's latest relay announcement",
    query: PageQuery,
    response: Relays,
    handle: ({ query, call }) => relay.listRelays(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/checkpoints',
    summary: 'List kind 12 checkpoints, with their verified cosigners',
    query: ProposalsQuery,
    response: Checkpoints,
    handle: ({ query, call }) => relay.listCheckpoints(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/rollbacks',
    summary: 'List rollback proposals',
    query: ProposalsQuery,
    response: Rollbacks,
    handle: ({ query, call }) => relay.listRollbacks(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/rollbacks/active',
    summary: 'The share of all trust behind each rollback proposal',
    query: ProposalsQuery,
    response: ActiveRollbacks,
    handle: ({ query, call }) => ledger.listActiveRollbacks(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/branches',
    summary: 'List main, activated rollbacks and forks',
    query: PageQuery,
    response: Branches,
    handle: ({ query, call }) => ledger.listBranches(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/schemas',
    summary: 'List the schemas that kinds 1000 to 1999 use',
    query: PageQuery,
    response: Schemas,
    handle: ({ query, call }) => relay.listSchemas(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/phase',
    summary: 'Whether the seed keys have stepped down',
    response: Phase,
    handle: ({ call }) => relay.getPhase({}, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/sovereign/state',
    summary: 'What the sovereign keys have decreed',
    response: SovereignState,
    handle: ({ call }) => relay.getSovereignState({}, call),
  }),
];
