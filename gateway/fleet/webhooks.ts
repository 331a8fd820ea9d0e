import { z } from 'zod';
import { IdParams, Ok } from '#lib/api/registry-fields';
import {
  Deliveries,
  DeliveriesQuery,
  DeliveryDetail,
  NewWebhook,
  Redelivery,
  WebhookChange,
  WebhookChanged,
  WebhookSecret,
  Webhooks,
  WebhookTested,
} from '#lib/api/webhooks';
import type { Runtime } from '#lib/runtime/service';
import { jsonBody, type Route, route } from '../route.js';
import { registry } from '../surfaces.js';

const DeliveryParams = IdParams.extend({ event_id: z.string() });

const forAdmins = { surface: registry, auth: 'admin' } as const;

export const webhookRoutes = ({ services: { 'webhook-dispatcher': webhooks } }: Runtime): Route[] => [
  route({
    ...forAdmins,
    method: 'post',
    path: '/admin/webhooks',
    summary: 'Subscribe a URL to events from now on',
    body: jsonBody(NewWebhook),
    status: 201,
    response: WebhookSecret,
    handle: ({ body, call }) => webhooks.createWebhook({ body }, call),
  }),
  route({
    ...forAdmins,
    method: 'get',
    path: '/admin/webhooks',
    summary: 'List every webhook, newest first',
    response: Webhooks,
    handle: ({ call }) => webhooks.listWebhooks({}, call),
  }),
  route({
    ...forAdmins,
    method: 'put',
    path: '/admin/webhooks/:id',
    summary: 'Pause or resume a webhook',
    params: IdParams,
    body: jsonBody(WebhookChange),
    response: WebhookChanged,
    handle: ({ params, body, call }) => webhooks.updateWebhook({ ...params, body }, call),
  }),
  route({
    ...forAdmins,
    method: 'delete',
    path: '/admin/webhooks/:id',
    summary: 'Delete a webhook, with its queue and log',
    params: IdParams,
    response: Ok,
    handle: ({ params, call }) => webhooks.deleteWebhook(params, call),
  }),
  route({
    ...forAdmins,
    method: 'post',
    path: '/admin/webhooks/:id/test',
    summary: 'Send one webhook.test event to this webhook alone',
    params: IdParams,
    response: WebhookTested,
    handle: ({ params, call }) => webhooks.testWebhook(params, call),
  }),
  route({
    ...forAdmins,
    method: 'post',
    path: '/admin/webhooks/:id/rotate',
    summary: "Replace a webhook's secret",
    params: IdParams,
    response: WebhookSecret,
    handle: ({ params, call }) => webhooks.rotateSecret(params, call),
  }),
  route({
    ...forAdmins,
    method: 'post',
    path: '/admin/webhooks/:id/redeliver',
    summary: 'Send now every event that has not arrived',
    params: IdParams,
    response: Redelivery,
    handle: ({ params, call }) => webhooks.redeliver(params, call),
  }),
  route({
    ...forAdmins,
    method: 'get',
    path: '/admin/webhooks/:id/deliveries',
    summary: "List a webhook's deliveries, newest first",
    params: IdParams,
    query: DeliveriesQuery,
    response: Deliveries,
    handle: ({ params, query, call }) => webhooks.listDeliveries({ ...params, ...query }, call),
  }),
  route({
    ...forAdmins,
    method: 'get',
    path: '/admin/webhooks/:id/deliveries/:event_id',
    summary: "A delivery's payload and attempts",
    params: DeliveryParams,
    response: DeliveryDetail,
    handle: ({ params: { id, event_id }, call }) => webhooks.getDelivery({ id, eventId: event_id }, call),
  }),
  route({
    ...forAdmins,
    method: 'post',
    path: '/admin/webhooks/:id/deliveries/:event_id/redeliver',
    summary: 'Send one event again, even if it arrived',
    params: DeliveryParams,
    response: Redelivery,
    handle: ({ params: { id, event_id }, call }) => webhooks.redeliver({ id, eventId: event_id }, call),
  }),
];
