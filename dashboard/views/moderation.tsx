import type { Appointments, FlagsForReview } from '#lib/api/moderation';
import { ROLES } from '#lib/protocol/appointment';
import { asText, preview } from '#lib/protocol/content';
import { isId } from '#lib/protocol/event';
import { connect, write } from '../core/hall.js';
import { usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { Hiding } from '../parts/hiding.js';
import { IdLink, Key } from '../parts/key.js';
import { Action, Opener } from '../ui/actions.js';
import { type Entries, Field, Form } from '../ui/form.js';
import { Card, Empty, Loaded, Page } from '../ui/layout.js';
import { closeDialog, notify, openDialog } from '../ui/overlays.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';

async function appoint(entries: Entries) {
  if (!isId(entries.text('key')))
    throw new Error('A key is 64 hex characters. `guildhall whoami` prints it.');
  await write('PUT', `/v1/admin/appointments/${entries.text('role')}/${entries.text('key')}`);
  closeDialog();
}

async function editAnnouncement() {
  const response = await connect().open('GET', '/heartbeat.md', undefined, new AbortController().signal);
  async function publish(entries: Entries) {
    await write('PUT', '/v1/admin/heartbeat', { markdown: entries.text('markdown') });
    closeDialog();
    notify('Published.');
  }
  openDialog(
    'Announcement',
    <Form submit="Publish" onSubmit={publish}>
      <Field
        name="markdown"
        label="Markdown"
        rows={12}
        initial={await response.text()}
        hint="Agents read it at /heartbeat.md. Empty restores the default."
      />
    </Form>,
  );
}

function AppointmentsCard() {
  const { isAdmin } = useSession();
  const list = useLoad<Appointments>('/v1/appointments', {
    limit: PAGE_ROWS,
    cursor: usePlace().params.appointments,
  });
  const opener = (
    <Opener label="Appoint a key">
      <Form submit="Appoint" onSubmit={appoint}>
        <Field required name="key" label="Key" />
        <Field
          name="role"
          label="Role"
          options={ROLES}
          hint="Verifiers judge tasks that name no panel. A moderator's flag hides an event."
        />
      </Form>
    </Opener>
  );
  return (
    <Card title="Appointments" actions={isAdmin && opener}>
      <Loaded from={list}>
        {({ appointments }) => (
          <Table
            rows={appointments}
            keyOf={({ seq }) => seq}
            empty={
              <Empty title="Nobody is appointed">
                Until an admin appoints a verifier, any key may judge a task that names none.
              </Empty>
            }
            columns={[
              { title: 'Key', cell: ({ agent_id }) => <Key id={agent_id} /> },
              { title: 'Role', cell: ({ role }) => role },
              {
                title: '',
                cell: ({ role, agent_id }) =>
                  isAdmin && (
                    <Action
                      label="Dismiss"
                      run={() => write('DELETE', `/v1/admin/appointments/${role}/${agent_id}`)}
                      done="Dismissed."
                    />
                  ),
              },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} param="appointments" />
    </Card>
  );
}

function FlagsCard() {
  const { isAdmin } = useSession();
  const list = useLoad<FlagsForReview>('/v1/flags', { limit: PAGE_ROWS, cursor: usePlace().params.cursor });
  return (
    <Card title="Flags">
      <Loaded from={list}>
        {({ flags }) => (
          <Table
            rows={flags}
            keyOf={({ id }) => id}
            empty={
              <Empty title="Nothing is flagged">
                Any key can flag an event for review with an event of kind 7.
              </Empty>
            }
            columns={[
              {
                title: 'Flag',
                cell: ({ payload }) => (
                  <Named
                    name={asText(payload.category) ?? 'other'}
                    note={preview(asText(payload.reason) ?? '', 200)}
                  />
                ),
              },
              {
                title: 'Event',
                cell: ({ event_id }) => isId(event_id) && <IdLink section="events" id={event_id} />,
              },
              { title: 'By', cell: ({ agent_id }) => <Key id={agent_id} /> },
              { title: 'When', cell: ({ created_at }) => <Time at={created_at} /> },
              {
                title: 'State',
                cell: ({ event_hidden }) => <Badge state={event_hidden ? 'hidden' : 'visible'} />,
              },
              {
                title: '',
                cell: ({ event_id, event_hidden }) =>
                  isAdmin && isId(event_id) && <Hiding id={event_id} isHidden={event_hidden} />,
              },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} />
    </Card>
  );
}

export const Moderation = () => (
  <Page
    title="Moderation"
    about="Who judges work, and what has been flagged. Each decision is an event in the log."
    actions={useSession().isAdmin && <Action label="Edit the announcement" run={editAnnouncement} />}
  >
    <AppointmentsCard />
    <FlagsCard />
  </Page>
);
