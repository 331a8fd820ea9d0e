import type { Attempt, Deliveries, DeliveryDetail, WebhookSecret, Webhooks } from '#lib/api/webhooks';
import { count, duration, NOTHING } from '../core/format.js';
import { write } from '../core/hall.js';
import { usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { type Webhook, WebhookButtons } from '../parts/webhook-buttons.js';
import { Action, Opener, showSecret } from '../ui/actions.js';
import { anyOf, Choice } from '../ui/filters.js';
import { Form } from '../ui/form.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Code, Tags, Time } from '../ui/text.js';

const resultOf = (attempt: Attempt | null): string =>
  attempt ? `${attempt.error ?? `HTTP ${attempt.status}`}, in ${duration(attempt.latency_ms)}` : NOTHING;

const Detail = ({ path }: { path: string }) => (
  <Loaded from={useLoad<DeliveryDetail>(path)}>
    {({ payload, attempts }) => (
      <div class="stack">
        <Code value={payload} />
        <Table
          rows={[...attempts.entries()]}
          keyOf={([index]) => index}
          columns={[
            { title: 'Attempt', cell: ([, { at }]) => <Time at={at} /> },
            { title: 'Result', cell: ([, attempt]) => resultOf(attempt) },
          ]}
        />
      </div>
    )}
  </Loaded>
);

function DeliveryLog({ hook }: { hook: Webhook }) {
  const path = `/v1/admin/webhooks/${hook.id}`;
  const { status, cursor } = usePlace().params;
  const log = useLoad<Deliveries>(`${path}/deliveries`, { status, cursor, limit: PAGE_ROWS }, WATCH_MS);
  const rotate = async () =>
    showSecret('Its new secret', (await write<WebhookSecret>('POST', `${path}/rotate`)).secret);
  return (
    <Page title={hook.name} about={hook.url} actions={<WebhookButtons {...hook} />}>
      <Tags of={hook.events} max={100} />
      <div class="row">
        <Choice
          param="status"
          label="Status"
          options={anyOf('Any status', ['pending', 'delivered', 'failed'])}
        />
        <Action
          label="Resend all that failed"
          run={() => write('POST', `${path}/redeliver`)}
          done="Queued."
        />
        <Opener label="Rotate the secret">
          <Form submit="Rotate" onSubmit={rotate}>
            <p>The receiver will need the new secret to check what it is sent.</p>
          </Form>
        </Opener>
      </div>
      <Loaded from={log}>
        {({ deliveries }) => (
          <Table
            rows={deliveries}
            keyOf={({ event_id }) => event_id}
            empty={<Empty title="No deliveries to show">Press Test to send one.</Empty>}
            columns={[
              { title: 'Event', cell: ({ event }) => <Named name={event} /> },
              { title: 'Status', cell: (row) => <Badge state={row.status} /> },
              { title: 'Last result', cell: (row) => resultOf(row.last_attempt) },
              { title: 'Attempts', numeric: true, cell: (row) => count(row.attempt_count) },
              { title: 'Queued', cell: (row) => <Time at={row.queued_at} /> },
              { title: 'Next attempt', cell: (row) => <Time at={row.next_attempt_at} /> },
              {
                title: '',
                cell: ({ event, event_id }) => (
                  <>
                    <Opener label="Details" title={event}>
                      <Detail path={`${path}/deliveries/${event_id}`} />
                    </Opener>
                    <Action
                      label="Resend"
                      run={() => write('POST', `${path}/deliveries/${event_id}/redeliver`)}
                      done="Queued."
                    />
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={log.cursor} />
    </Page>
  );
}

export const WebhookPage = ({ id }: { id: string }) => (
  <Loaded from={useLoad<Webhooks>('/v1/admin/webhooks')}>
    {({ webhooks }) => {
      const hook = webhooks.find((each) => each.id === id);
      return hook ? (
        <DeliveryLog hook={hook} />
      ) : (
        <Empty title="No such webhook">It may have been deleted.</Empty>
      );
    }}
  </Loaded>
);
