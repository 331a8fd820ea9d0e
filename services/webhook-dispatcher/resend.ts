// Deliveries that an admin asks for.

import { randomUUID } from 'node:crypto';
import type { Redelivery, WebhookTested } from '#lib/api/webhooks';
import { only, type Transaction } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { activeTraceparent } from '#lib/runtime/telemetry';
import type { Document, Ref } from '#proto/common/v1/common';
import type { RedeliverRequest } from '#proto/webhook/v1/webhook';
import type { Context } from './context.js';
import { findDelivery } from './delivery-log.js';
import { bodyOf } from './follow-feeds.js';
import { getWebhook, type Webhook } from './webhooks.js';

export async function testWebhook(
  { outbox, wakeSender }: Context,
  { id }: Ref,
  call: Call,
): Promise<Document> {
  const eventId = randomUUID();
  const event = 'webhook.test';
  await outbox.transaction(call, async (tx, audit) => {
    const { name } = await getUnpaused(tx, id);
    const data = { webhook_id: id, webhook_name: name, note: 'An admin asked for this test.' };
    await tx.query(
      `INSERT INTO webhook_dispatcher.deliveries (lane, due_at, event_id, event, body, traceparent)
       VALUES ($1, now(), $2, $3, $4, $5)`,
      [id, eventId, event, bodyOf({ id: eventId, event, data }), activeTraceparent()],
    );
    await audit(event, id);
    tx.afterCommit(wakeSender);
  });
  const note = `Queued. The result is at /v1/admin/webhooks/${id}/deliveries/${eventId}`;
  return document<WebhookTested>({ ok: true, note, event_id: eventId });
}

/** Starts deliveries afresh, with a full set of retries. One that is being sent at this moment is left alone. */
export async function redeliver(
  { outbox, wakeSender }: Context,
  { id, eventId }: RedeliverRequest,
  call: Call,
): Promise<Document> {
  const queued = await outbox.transaction(call, async (tx, audit) => {
    await getUnpaused(tx, id);
    const [which, key] =
      eventId === undefined
        ? [`lane = $1 AND status IN ('pending', 'failed')`, id]
        : ['id = $1', (await findDelivery(tx, id, eventId)).id];
    const { count } = only(
      await tx.query<{ count: number }>(
        `WITH queued AS (
           UPDATE webhook_dispatcher.deliveries SET status = 'pending', failures = 0, due_at = now(), queued_at = now()
           WHERE id = ANY (ARRAY(
             SELECT id FROM webhook_dispatcher.deliveries WHERE ${which} AND lease IS NULL FOR UPDATE SKIP LOCKED))
           RETURNING 1)
         SELECT count(*) FROM queued`,
        [key],
      ),
    );
    if (count > 0)
      await audit('webhook.redeliver', id, { after: { event_id: eventId ?? null, queued: count } });
    tx.afterCommit(wakeSender);
    return count;
  });
  return document<Redelivery>({ ok: true, queued });
}

async function getUnpaused(tx: Transaction, id: string): Promise<Webhook> {
  const webhook = await getWebhook(tx, id);
  if (webhook.paused) throw new Refusal(400, 'the webhook is paused: resume it first');
  return webhook;
}
