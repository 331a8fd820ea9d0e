import type { z } from 'zod';
import type { AuditLog } from '#lib/api/registry-access';
import type { AuditEvent } from '#lib/api/registry-feed';
import { linkFiltered, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { Opener } from '../ui/actions.js';
import { anyOf, Choice, TextFilter } from '../ui/filters.js';
import { Empty, Facts, Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Code, Time } from '../ui/text.js';

const Change = ({ action, before, after }: AuditEvent) => (
  <Opener label="Details" title={action}>
    <Facts of={{ Before: before && <Code value={before} />, After: after && <Code value={after} /> }} />
  </Opener>
);

export function Audit() {
  const { action, target_type, target_id, cursor } = usePlace().params;
  const log = useLoad<z.infer<typeof AuditLog>>('/v1/admin/audit', {
    action,
    target_type,
    target_id,
    cursor,
    limit: PAGE_ROWS,
  });
  return (
    <Page title="Audit" about="Who changed what, newest first.">
      <div class="row">
        <Choice
          param="target_type"
          label="Target"
          options={anyOf('Any target', ['agent', 'mcp', 'token', 'user', 'webhook'])}
        />
        <TextFilter param="action" label="Action, as agent.create" />
        <TextFilter param="target_id" label="Target's id" />
      </div>
      <Loaded from={log}>
        {({ entries }) => (
          <Table
            rows={entries}
            keyOf={({ id }) => id}
            empty={
              <Empty title="No entries to show">
                Each change to an agent, server, token, user or webhook adds one.
              </Empty>
            }
            columns={[
              {
                title: 'Action',
                cell: (entry) => <Named name={entry.action} href={linkFiltered({ action: entry.action })} />,
              },
              {
                title: 'Target',
                cell: (entry) => (
                  <a href={linkFiltered({ target_id: entry.target_id })}>
                    <code>{entry.target_id}</code>
                  </a>
                ),
              },
              { title: 'By', cell: ({ actor_name }) => actor_name ?? 'the hall' },
              { title: 'From', cell: ({ ip }) => ip },
              { title: 'When', cell: ({ created_at }) => <Time at={created_at} /> },
              { title: '', cell: (entry) => (entry.before || entry.after) && <Change {...entry} /> },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={log.cursor} />
    </Page>
  );
}
