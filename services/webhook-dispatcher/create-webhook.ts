import { randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import { NewWebhook, type WebhookSecret } from '#lib/api/webhooks';
import { only } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { objectionTo } from '#lib/runtime/outbound/addresses';
import { Refusal, unavailable } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document, Ref } from '#proto/common/v1/common';
import type { CreateWebhookRequest } from '#proto/webhook/v1/webhook';
import type { Context } from './context.js';
import { type FeedName, feedsOf } from './follow-feeds.js';
import { newSecret } from './signing.js';
import { getWebhook, type Webhook } from './webhooks.js';

const MAX_WEBHOOKS = 100;

export async function createWebhook(
  context: Context,
  { body }: CreateWebhookRequest,
  call: Call,
): Promise<Document> {
  const { name, url, events } = readBody(NewWebhook, body);
  refuseUndialable(context, url);

  // Whatever happened before this request must be behind the heads, our own changes too.
  await context.outbox.flush();
  const headIfWanted = (feed: FeedName) =>
    feedsOf(events).includes(feed) ? headOf(context, feed, call) : null;
  const heads = await Promise.all([headIfWanted('registry'), headIfWanted('ledger')]);

  const id = randomUUID();
  const { secret, signingKey } = newSecret();
  await context.outbox.transaction(call, async (tx, audit) => {
    await tx.script('LOCK TABLE webhook_dispatcher.webhooks IN EXCLUSIVE MODE');
    const { count } = only(
      await tx.query<{ count: number }>('SELECT count(*) FROM webhook_dispatcher.webhooks'),
    );
    if (count >= MAX_WEBHOOKS)
      throw new Refusal(409, `a hall holds at most ${MAX_WEBHOOKS} webhooks: delete one first`);
    await tx.query(
      `INSERT INTO webhook_dispatcher.webhooks (id, name, url, events, signing_key, registry_after, ledger_after)
       VALUES ($1, $2, $3, $4, $5, $6, $7)`,
      [id, name, url, events, signingKey, ...heads],
    );
    await audit('webhook.create', id, { after: { name, url, events } });
  });
  return withSecret({ id, name, url, events }, secret);
}

/** Every later attempt is signed with the new secret, retries of earlier events too. */
export async function rotateSecret({ outbox }: Context, { id }: Ref, call: Call): Promise<Document> {
  const { secret, signingKey } = newSecret();
  const webhook = await outbox.transaction(call, async (tx, audit) => {
    const webhook = await getWebhook(tx, id, 'FOR UPDATE');
    await tx.query('UPDATE webhook_dispatcher.webhooks SET signing_key = $2 WHERE id = $1', [id, signingKey]);
    await audit('webhook.rotate', id);
    return webhook;
  });
  return withSecret(webhook, secret);
}

/** Says now what every attempt would say. A host name is judged only when it is dialled. */
function refuseUndialable({ settings }: Context, url: string): void {
  const { protocol, hostname, port } = new URL(url);
  const address = hostname.replace(/^\[|\]$/g, '');
  const destination = { host: address, address, port: Number(port || (protocol === 'https:' ? 443 : 80)) };
  const objection = isIP(address) ? objectionTo(destination, settings, true) : undefined;
  if (objection) throw new Refusal(400, `url: ${objection}`);
}

async function headOf({ services }: Context, feed: FeedName, call: Call): Promise<number> {
  const { headSeq } = await services[feed].readFeed({ after: Number.MAX_SAFE_INTEGER, types: [] }, call);
  if (call.stale) throw unavailable(`the ${feed} service is behind, so a new webhook would get old events`);
  return headSeq;
}

const withSecret = ({ id, name, url, events }: Omit<Webhook, 'paused'>, secret: string): Document =>
  document<WebhookSecret>({
    id,
    name,
    url,
    events,
    secret,
    signing_note:
      'X-Agennect-Signature is t=<unix seconds>,v1=<HMAC-SHA256 of "<t>.<raw body>">, keyed with the hex text of SHA-256(secret).',
    warning: 'Store the secret now: it is not shown again.',
  });
