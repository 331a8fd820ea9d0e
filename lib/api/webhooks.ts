import { z } from 'zod';
import { cursorParam, limitParam } from './fields.js';
import { REGISTRY_ACTIONS, StoredTime } from './registry-feed.js';
import { Name, Term, WebUrl } from './registry-fields.js';

export const WEBHOOK_ACTIONS = [
  'webhook.create',
  'webhook.delete',
  'webhook.pause',
  'webhook.resume',
  'webhook.test',
  'webhook.rotate',
  'webhook.redeliver',
] as const;

export const TASK_EVENTS = ['task.requested', 'task.settled', 'task.closed'];

/** The subscriptions that take in an event. Anyone can start a task, so `*` leaves those out. */
export function patternsOf(event: string): string[] {
  return [event, event.replace(/\..*/, '.*'), ...(TASK_EVENTS.includes(event) ? [] : ['*'])];
}

const PATTERNS = [...new Set([...REGISTRY_ACTIONS, ...WEBHOOK_ACTIONS, ...TASK_EVENTS].flatMap(patternsOf))];

export const NewWebhook = z.object({
  name: Name.pipe(Term),
  url: WebUrl,
  events: z
    .array(z.enum(PATTERNS.sort()))
    .max(100)
    .nullish()
    .transform((events) => (events?.length ? [...new Set(events)] : ['*']))
    .describe('`*`, the default, is every audit and health event'),
});

const Subscription = z.object({
  id: z.uuid(),
  name: z.string(),
  url: z.string(),
  events: z.array(z.string()),
});

export const WebhookSecret = Subscription.extend({
  secret: z.string(),
  signing_note: z.string(),
  warning: z.string(),
});
export type WebhookSecret = z.infer<typeof WebhookSecret>;

export const Webhooks = z.object({
  webhooks: z.array(
    Subscription.extend({
      created_at: StoredTime,
      last_delivery_at: StoredTime.nullable(),
      last_status: z.int().nullable().describe('0 when there was no reply'),
      last_error: z.string().nullable(),
      delivery_count: z.int().describe('Attempts'),
      failure_count: z.int().describe('Attempts that failed'),
      paused_at: StoredTime.nullable(),
    }),
  ),
});
export type Webhooks = z.infer<typeof Webhooks>;

export const WebhookChange = z.object({ paused: z.boolean() });

export const WebhookChanged = z.object({ id: z.uuid(), paused: z.boolean(), changed: z.boolean() });
export type WebhookChanged = z.infer<typeof WebhookChanged>;

export const WebhookTested = z.object({ ok: z.literal(true), note: z.string(), event_id: z.uuid() });
export type WebhookTested = z.infer<typeof WebhookTested>;

export const Redelivery = z.object({ ok: z.literal(true), queued: z.int() });
export type Redelivery = z.infer<typeof Redelivery>;

const DeliveryStatus = z.enum(['pending', 'delivered', 'failed']);
export type DeliveryStatus = z.infer<typeof DeliveryStatus>;

const Attempt = z
  .object({
    at: StoredTime,
    status: z.int().describe('0 when there was no reply'),
    error: z.string().nullable(),
    latency_ms: z.int(),
  })
  .meta({ id: 'DeliveryAttempt' });
export type Attempt = z.infer<typeof Attempt>;

const Delivery = z.object({
  event_id: z.uuid().describe('The `id` of the payload'),
  event: z.string(),
  status: DeliveryStatus,
  queued_at: StoredTime,
  next_attempt_at: StoredTime.nullable().describe('Null during an attempt, and after the last'),
  attempt_count: z.int(),
  last_attempt: Attempt.nullable(),
});
export type Delivery = z.infer<typeof Delivery>;

export const DeliveriesQuery = z.object({
  status: DeliveryStatus.optional(),
  limit: limitParam(100, 1000),
  cursor: cursorParam,
});

export const Deliveries = z.object({ deliveries: z.array(Delivery), next_cursor: z.string().nullable() });
export type Deliveries = z.infer<typeof Deliveries>;

export const WebhookPayload = z.object({
  id: z.uuid().describe('The same for every attempt and every receiver'),
  event: z.string(),
  delivered_at: z.iso.datetime().describe('When it was first queued'),
  data: z.unknown(),
});
export type WebhookPayload = z.infer<typeof WebhookPayload>;

export const DeliveryDetail = Delivery.extend({
  attempts: z.array(Attempt).describe('The latest, newest first'),
  payload: WebhookPayload,
});
export type DeliveryDetail = z.infer<typeof DeliveryDetail>;
