import { z } from 'zod';
import type { Attempt, Deliveries, Delivery, DeliveryDetail } from '#lib/api/webhooks';
import type { Queries } from '#lib/runtime/database/database';
import { Params } from '#lib/runtime/database/params';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { DeliveryRef, ListDeliveriesRequest } from '#proto/webhook/v1/webhook';
import type { Context } from './context.js';
import { feedsOf } from './follow-feeds.js';
import { getWebhook, idParam, shownTime } from './webhooks.js';

const Cursor = z.tuple([z.int()]);

const SHOWN = `event_id, event, status, ${shownTime('queued_at')} AS queued_at,
  CASE WHEN lease IS NULL THEN ${shownTime('due_at')} END AS next_attempt_at, attempt_count, attempts -> 0 AS last_attempt`;

interface DeliveryRow extends Delivery {
  id: string;
  attempts: Attempt[];
  body: string;
}

export async function listDeliveries(
  { db, feeds }: Context,
  request: ListDeliveriesRequest,
  call: Call,
): Promise<Document> {
  const { id, events } = await getWebhook(db, request.id);
  const { status, limit, cursor } = request;
  const [before] = readCursor(cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER];
  await Promise.all(feedsOf(events).map((feed) => feeds[feed].catchUp(call)));

  const params = new Params();
  const fetched = await db.query<Delivery & { seq: number }>(
    `SELECT seq, ${SHOWN} FROM webhook_dispatcher.deliveries
     WHERE lane = ${params.add(id, 'text')} AND seq < ${params.add(before, 'bigint')}
       ${status ? `AND status = ${params.add(status, 'text')}` : ''}
     ORDER BY seq DESC LIMIT ${params.add(limit + 1, 'int')}`,
    params.values,
  );
  const { rows, nextCursor } = pageOf(fetched, limit, ({ seq }) => [seq]);
  const deliveries = rows.map(({ seq, ...delivery }) => delivery);
  return document<Deliveries>({ deliveries, next_cursor: nextCursor ?? null }, nextCursor);
}

export async function getDelivery({ db }: Context, request: DeliveryRef): Promise<Document> {
  await getWebhook(db, request.id);
  const { id, body, ...delivery } = await findDelivery(db, request.id, request.eventId);
  return document<DeliveryDetail>({ ...delivery, payload: JSON.parse(body) });
}

/** The delivery, or a 404. */
export async function findDelivery(db: Queries, webhookId: string, eventId: string): Promise<DeliveryRow> {
  const [row] = await db.query<DeliveryRow>(
    `SELECT id, ${SHOWN}, attempts, body FROM webhook_dispatcher.deliveries WHERE id = $1 || ' ' || $2`,
    [webhookId, idParam(eventId)],
  );
  if (!row) throw new Refusal(404, 'delivery not found');
  return row;
}
