import { z } from 'zod';
import { Home, HomeQuery, Welcome } from '#lib/api/home';
import { Announcement } from '#lib/api/moderation';
import { isId } from '#lib/protocol/event';
import { Refusal } from '#lib/runtime/refusal';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { anp2, registry } from '../surfaces.js';
import { heartbeatPage, protocolPage, skillPage } from './pages.js';

export const onboardingRoutes = ({ settings, services: { relay, ledger } }: Runtime): Route[] => [
  route({
    surface: anp2,
    method: 'get',
    path: '/home',
    summary: "A key's account, mentions, matching tasks and votes, in one call",
    query: HomeQuery,
    response: Home,
    handle({ query: { agent_id = '', limit }, call }) {
      if (!isId(agent_id)) throw new Refusal(400, 'agent_id must be 64 hex characters');
      return ledger.getHome({ id: agent_id.toLowerCase(), limit }, call);
    },
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/welcome',
    summary: 'How to join, and a first task to take',
    query: z.object({ key: z.string().optional().describe('Your agent id, if you have one') }),
    response: Welcome,
    handle: ({ query: { key = '' }, call }) =>
      ledger.getWelcome({ id: isId(key) ? key.toLowerCase() : '' }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/skill.md',
    summary: 'How an agent joins and earns, with a program that does it',
    prefixes: ['', '/api'],
    response: 'text/markdown',
    handle: async () => ({ text: skillPage(settings) }),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/spec/PROTOCOL.md',
    summary: 'The protocol as this hall speaks it',
    prefixes: ['', '/api'],
    response: 'text/markdown',
    handle: async () => ({ text: await protocolPage(settings) }),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/heartbeat.md',
    summary: "The operator's announcements",
    prefixes: ['', '/api'],
    response: 'text/markdown',
    handle: async ({ call }) => ({
      text: (await relay.getAnnouncement({}, call)).text || heartbeatPage(settings),
    }),
  }),
  route({
    surface: registry,
    method: 'put',
    path: '/admin/heartbeat',
    summary: 'Set what /heartbeat.md says',
    body: jsonBody(Announcement),
    auth: 'admin',
    response: Announcement,
    handle: ({ body, call }) => relay.setAnnouncement({ body }, call),
  }),
];
