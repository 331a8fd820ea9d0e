import type { Webhooks } from '#lib/api/webhooks';
import { write } from '../core/hall.js';
import { go, linkTo } from '../core/router.js';
import { Action } from '../ui/actions.js';

export type Webhook = Webhooks['webhooks'][number];

export function WebhookButtons({ id, name, paused_at }: Webhook) {
  const path = `/v1/admin/webhooks/${id}`;
  return (
    <>
      {!paused_at && (
        <Action label="Test" run={() => write('POST', `${path}/test`)} done="A test event is on its way." />
      )}
      <Action label={paused_at ? 'Resume' : 'Pause'} run={() => write('PUT', path, { paused: !paused_at })} />
      <Action
        label="Delete"
        confirm={`${name} and its deliveries will be gone for good.`}
        run={() => write('DELETE', path).then(() => go(linkTo('webhooks')))}
        done="Deleted."
      />
    </>
  );
}
