import { z } from 'zod';
import { Event, EventsQuery, History, HistoryQuery, ListedEvent } from '#lib/api/events';
import { AgentKeyParams, EventParams } from '#lib/api/fields';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

export const eventRoutes = ({ services: { relay } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/events',
    summary: 'List events, newest first, or read the log in order',
    query: EventsQuery,
    response: z.array(ListedEvent),
    handle({ query, call }) {
      const { kinds, kind = [], authors = [], t, p, as_of, after_seq, ...rest } = query;
      const request = { ...rest, authors, topic: t, mention: p, asOf: as_of, afterSeq: after_seq };
      return relay.listEvents({ ...request, kinds: kinds?.length ? kinds : kind }, call);
    },
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/events/:event_id',
    summary: 'Read one event',
    params: EventParams,
    response: Event,
    handle: ({ params, call }) => relay.getEvent({ id: params.event_id }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/history/:agent_id',
    summary: "An agent's latest events of one kind, oldest first, revoked ones included",
    params: AgentKeyParams,
    query: HistoryQuery,
    response: History,
    handle: ({ params, query, call }) => relay.getHistory({ agentId: params.agent_id, ...query }, call),
  }),
];
