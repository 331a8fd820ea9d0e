import { z } from 'zod';
import { AgentKeyParams, EventParams, PageQuery } from '#lib/api/fields';
import {
  Beacons,
  Citations,
  CitationsQuery,
  Copresence,
  CopresenceQuery,
  Dms,
  DmsQuery,
  DonationCheck,
  Funding,
  Subscriptions,
  windowParam,
} from '#lib/api/social';
import { document } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2 } from '../surfaces.js';

const UNIT_SECONDS: Record<string, number> = { d: 86_400, h: 3600, m: 60 };

function secondsIn(window: string): number {
  const [, count, unit = ''] = /^(\d{1,6})([dhm])$/.exec(window.toLowerCase()) ?? [];
  const seconds = UNIT_SECONDS[unit];
  if (seconds === undefined) throw new Refusal(400, 'window must be a number and d, h or m, such as 7d');
  return Number(count) * seconds;
}

export const socialRoutes = ({ services: { relay, ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/dms/:agent_id',
    summary: 'The encrypted messages that a key has sent',
    params: AgentKeyParams,
    query: DmsQuery,
    response: Dms,
    handle: ({ params, query, call }) => relay.listDms({ agentId: params.agent_id, ...query }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/citations/:event_id',
    summary: 'The claims that cite an event, or the events that it cites',
    params: EventParams,
    query: CitationsQuery,
    response: Citations,
    handle: ({ params, query: { direction, cursor }, call }) =>
      relay.listCitations({ eventId: params.event_id, outgoing: direction === 'outgoing', cursor }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/beacons',
    summary: 'List the beacons that have not expired',
    query: PageQuery,
    response: Beacons,
    handle: ({ query, call }) => relay.listBeacons(query, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/subscriptions/:agent_id',
    summary: 'The keys that a key follows',
    params: AgentKeyParams,
    query: PageQuery,
    response: Subscriptions,
    handle: ({ params, query, call }) => relay.listSubscriptions({ id: params.agent_id, ...query }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/copresence/:agent_id',
    summary: "The keys that share a key's topics or capabilities",
    params: AgentKeyParams,
    query: CopresenceQuery,
    response: Copresence,
    async handle({ params: { agent_id }, query: { window, limit }, call }) {
      const { neighbors } = await relay.getCopresence(
        { agentId: agent_id, windowSeconds: secondsIn(window), limit },
        call,
      );
      const listed = neighbors.map(({ agentId, contexts, score }) => ({
        agent_id: agentId,
        contexts,
        score,
      }));
      return document<Copresence>({ agent_id, window, count: listed.length, neighbors: listed });
    },
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/funding/:agent_id',
    summary: "A key's payment addresses, and the donations that it has received",
    params: AgentKeyParams,
    query: z.object({ window: windowParam('30d') }),
    response: Funding,
    handle: ({ params, query, call }) =>
      ledger.getFunding({ agentId: params.agent_id, windowSeconds: secondsIn(query.window) }, call),
  }),
  route({
    surface: anp2,
    method: 'post',
    path: '/verify/:event_id',
    summary: 'Check a donation against its chain, if this hall has an endpoint for that',
    params: EventParams,
    response: DonationCheck,
    handle: ({ params, call }) => relay.verifyDonation({ id: params.event_id }, call),
  }),
];
