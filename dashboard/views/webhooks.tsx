import type { WebhookSecret, Webhooks as WebhooksList } from '#lib/api/webhooks';
import { count } from '../core/format.js';
import { write } from '../core/hall.js';
import { linkTo } from '../core/router.js';
import { useLoad, WATCH_MS } from '../core/use-load.js';
import { type Webhook, WebhookButtons } from '../parts/webhook-buttons.js';
import { Opener, showSecret } from '../ui/actions.js';
import { type Entries, Field, Form } from '../ui/form.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { Named, Table } from '../ui/table.js';
import { Badge, Tags, Time } from '../ui/text.js';

async function create(entries: Entries) {
  const fields = { name: entries.text('name'), url: entries.text('url'), events: entries.list('events') };
  showSecret('Its signing secret', (await write<WebhookSecret>('POST', '/v1/admin/webhooks', fields)).secret);
}

const LastResult = ({ last_delivery_at, last_status, last_error }: Webhook) => (
  <span title={last_error ?? undefined}>
    {last_status !== null && `${last_status ? `HTTP ${last_status}` : 'No reply'} · `}
    <Time at={last_delivery_at} />
  </span>
);

export function Webhooks() {
  const list = useLoad<WebhooksList>('/v1/admin/webhooks', {}, WATCH_MS);
  const opener = (
    <Opener primary label="Add a webhook">
      <Form submit="Add" onSubmit={create}>
        <Field required name="name" label="Name" />
        <Field required name="url" label="URL" type="url" placeholder="https://" />
        <Field
          name="events"
          label="Events"
          initial="*"
          hint="With commas between, such as agent.down, mcp.*, task.settled. * is all but those of tasks."
        />
      </Form>
    </Opener>
  );
  return (
    <Page
      title="Webhooks"
      about="Signed notices of what happens here. Open one to see its deliveries."
      actions={opener}
    >
      <Loaded from={list}>
        {({ webhooks }) => (
          <Table
            rows={webhooks}
            keyOf={({ id }) => id}
            empty={
              <Empty title="No webhooks yet">
                Add one to hear when an agent goes down or a task is settled.
              </Empty>
            }
            columns={[
              {
                title: 'Webhook',
                cell: ({ id, name, url }) => <Named name={name} href={linkTo(`webhooks/${id}`)} note={url} />,
              },
              { title: 'Events', cell: ({ events }) => <Tags of={events} max={3} /> },
              { title: 'Last result', cell: (hook) => <LastResult {...hook} /> },
              {
                title: 'Failures',
                numeric: true,
                cell: (hook) => `${count(hook.failure_count)} of ${count(hook.delivery_count)}`,
              },
              { title: 'State', cell: ({ paused_at }) => <Badge state={paused_at ? 'paused' : 'active'} /> },
              { title: '', cell: (hook) => <WebhookButtons {...hook} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
