import { z } from 'zod';
import type { Ok } from '#lib/api/registry-fields';
import type { Webhooks } from '#lib/api/webhooks';
import type { Queries } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { Context } from './context.js';

export interface Webhook {
  id: string;
  name: string;
  url: string;
  events: string[];
  paused: boolean;
}

/** SQL that words a time as the API does. */
export const shownTime = (time: string): string => `to_char(${time}, 'YYYY-MM-DD HH24:MI:SS')`;

/** A caller's id as a parameter. What is not a UUID matches nothing, and may not be text that Postgres takes. */
export const idParam = (id: string): string => z.uuid().safeParse(id).data ?? '';

/** The webhook, or a 404. */
export async function getWebhook(db: Queries, id: string, lock: '' | 'FOR UPDATE' = ''): Promise<Webhook> {
  const [webhook] = await db.query<Webhook>(
    `SELECT id, name, url, events, paused_at IS NOT NULL AS paused FROM webhook_dispatcher.webhooks WHERE id = $1 ${lock}`,
    [idParam(id)],
  );
  if (!webhook) throw new Refusal(404, 'webhook not found');
  return webhook;
}

export async function listWebhooks({ db }: Context): Promise<Document> {
  const webhooks = await db.query<Webhooks['webhooks'][number]>(
    `SELECT id, name, url, events, ${shownTime('created_at')} AS created_at,
       ${shownTime('last_delivery_at')} AS last_delivery_at, last_status, last_error, delivery_count, failure_count,
       ${shownTime('paused_at')} AS paused_at
     FROM webhook_dispatcher.webhooks hook ORDER BY hook.created_at DESC`,
  );
  return document<Webhooks>({ webhooks });
}

export async function deleteWebhook({ outbox }: Context, { id }: Ref, call: Call): Promise<Document> {
  await outbox.transaction(call, async (tx, audit) => {
    const { name, url } = await getWebhook(tx, id, 'FOR UPDATE');
    await tx.query('DELETE FROM webhook_dispatcher.webhooks WHERE id = $1', [id]);
    // The sender locks deliveries and then their webhook, so waiting for one here could deadlock. Pruning takes the rest.
    await tx.query(
      `DELETE FROM webhook_dispatcher.deliveries WHERE id = ANY (ARRAY(
         SELECT id FROM webhook_dispatcher.deliveries WHERE lane = $1 FOR UPDATE SKIP LOCKED))`,
      [id],
    );
    await audit('webhook.delete', id, { before: { name, url } });
  });
  return document<z.infer<typeof Ok>>({ ok: true });
}
