import { WebhookChange, type WebhookChanged } from '#lib/api/webhooks';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { UpdateWebhookRequest } from '#proto/webhook/v1/webhook';
import type { Context } from './context.js';
import { feedsOf } from './follow-feeds.js';
import { getWebhook } from './webhooks.js';

/** A pause skips the events that happen during it, and holds those that were already queued. */
export async function updateWebhook(
  context: Context,
  { id, body }: UpdateWebhookRequest,
  call: Call,
): Promise<Document> {
  const { db, feeds, outbox } = context;
  const webhook = await getWebhook(db, id);
  const { paused } = readBody(WebhookChange, body);

  // Earlier events are queued or skipped first, under the state that they happened in.
  await outbox.flush();
  await Promise.all(feedsOf(webhook.events).map((feed) => feeds[feed].catchUp(call)));
  if (call.stale && webhook.paused && !paused)
    throw unavailable('the events of the pause have not all been skipped yet');

  const changed = await outbox.transaction(call, async (tx, audit) => {
    if ((await getWebhook(tx, id, 'FOR UPDATE')).paused === paused) return false;
    await tx.query(
      'UPDATE webhook_dispatcher.webhooks SET paused_at = CASE WHEN $2 THEN now() END WHERE id = $1',
      [id, paused],
    );
    await audit(paused ? 'webhook.pause' : 'webhook.resume', id, {
      before: { paused: !paused },
      after: { paused },
    });
    tx.afterCommit(context.wakeSender);
    return true;
  });
  return document<WebhookChanged>({ id, paused, changed });
}
