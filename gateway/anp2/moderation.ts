import { EventParams, PageQuery } from '#lib/api/fields';
import {
  Appointed,
  AppointmentParams,
  Appointments,
  EventFlags,
  FlagsForReview,
  FlagsQuery,
  Hidden,
} from '#lib/api/moderation';
import type { Runtime } from '#lib/runtime/service';
import { type Route, route } from '../route.js';
import { anp2, registry } from '../surfaces.js';

export const moderationRoutes = ({ services: { relay } }: Runtime): Route[] => [
  route({
    surface: registry,
    method: 'get',
    path: '/appointments',
    summary: 'List the appointed verifiers and moderators',
    query: PageQuery,
    response: Appointments,
    handle: ({ query, call }) => relay.listAppointments(query, call),
  }),
  route({
    surface: registry,
    method: 'put',
    path: '/admin/appointments/:role/:agent_id',
    summary: 'Appoint a verifier or a moderator',
    params: AppointmentParams,
    auth: 'admin',
    response: Appointed,
    handle: ({ params: { role, agent_id }, call }) =>
      relay.appoint({ role, agentId: agent_id, active: true }, call),
  }),
  route({
    surface: registry,
    method: 'delete',
    path: '/admin/appointments/:role/:agent_id',
    summary: 'End an appointment',
    params: AppointmentParams,
    auth: 'admin',
    response: Appointed,
    handle: ({ params: { role, agent_id }, call }) =>
      relay.appoint({ role, agentId: agent_id, active: false }, call),
  }),
  route({
    surface: anp2,
    method: 'get',
    path: '/events/:event_id/flags',
    summary: 'The flags on an event',
    params: EventParams,
    query: PageQuery,
    response: EventFlags,
    handle: ({ params, query, call }) => relay.listEventFlags({ id: params.event_id, ...query }, call),
  }),
  route({
    surface: registry,
    method: 'get',
    path: '/flags',
    summary: 'List all flags for review, newest first',
    query: FlagsQuery,
    response: FlagsForReview,
    handle: ({ query, call }) => relay.listFlags(query, call),
  }),
  route({
    surface: registry,
    method: 'put',
    path: '/admin/hidden/:event_id',
    summary: "Hide an event with the operator's flag",
    params: EventParams,
    auth: 'admin',
    response: Hidden,
    handle: ({ params, call }) => relay.hide({ id: params.event_id }, call),
  }),
  route({
    surface: registry,
    method: 'delete',
    path: '/admin/hidden/:event_id',
    summary: "Revoke the operator's flags on an event",
    params: EventParams,
    auth: 'admin',
    response: Hidden,
    handle: ({ params, call }) => relay.unhide({ id: params.event_id }, call),
  }),
];
