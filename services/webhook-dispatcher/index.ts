import { keepPruned } from '#lib/runtime/leases';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Service } from '#lib/runtime/service';
import type { Document } from '#proto/common/v1/common';
import type { Context } from './context.js';
import { createWebhook, rotateSecret } from './create-webhook.js';
import { getDelivery, listDeliveries } from './delivery-log.js';
import { followFeeds } from './follow-feeds.js';
import { migrations } from './migrations.js';
import { Outbox } from './outbox.js';
import { updateWebhook } from './pause.js';
import { redeliver, testWebhook } from './resend.js';
import { startSending } from './send.js';
import { deleteWebhook, listWebhooks } from './webhooks.js';

const DAY_MS = 86_400_000;

// It has no rebuild: its cursors are what stops an event from being sent twice.
const webhookDispatcher: Service<'webhook-dispatcher', 'registry' | 'ledger'> = {
  migrations,

  async start(runtime) {
    const wakeSender = startSending(runtime);
    const feeds = followFeeds(runtime, wakeSender);
    const context: Context = { ...runtime, feeds, outbox: new Outbox(runtime), wakeSender };
    keepPruned(
      runtime,
      'webhook_dispatcher.deliveries',
      'queued_at',
      runtime.settings.WEBHOOK_LOG_DAYS * DAY_MS,
    );

    const forAdmins =
      <Request>(handle: (context: Context, request: Request, call: Call) => Promise<Document>) =>
      async (request: Request, call: Call) => {
        authorise(call, 'admin');
        return handle(context, request, call);
      };
    return {
      createWebhook: forAdmins(createWebhook),
      listWebhooks: forAdmins(listWebhooks),
      updateWebhook: forAdmins(updateWebhook),
      deleteWebhook: forAdmins(deleteWebhook),
      rotateSecret: forAdmins(rotateSecret),
      testWebhook: forAdmins(testWebhook),
      listDeliveries: forAdmins(listDeliveries),
      getDelivery: forAdmins(getDelivery),
      redeliver: forAdmins(redeliver),
    };
  },
};

export default webhookDispatcher;
