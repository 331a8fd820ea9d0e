import type { LogInfo } from '#lib/api/events';
import type { NetworkAgents } from '#lib/api/network';
import { asText, contentFields, preview } from '#lib/protocol/content';
import { count, percent, shortId } from '../core/format.js';
import { HALL_URL } from '../core/hall.js';
import { linkTo, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { TextFilter } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';

const descriptionIn = (profile: string | null): string =>
  preview(asText(contentFields({ content: profile ?? '' }).description) ?? '', 160);

export function Network() {
  const { name, cursor } = usePlace().params;
  const list = useLoad<NetworkAgents>('/api/agents', { name, cursor, limit: PAGE_ROWS });
  const operator = useLoad<LogInfo>('/api/log/info').data?.operator_agent_id;
  const empty = name ? (
    <Empty title="No key has that name">Try a part of it.</Empty>
  ) : (
    <Empty title="No key has joined yet" command={`guildhall join NAME --url ${HALL_URL}`}>
      A key needs no account. It joins by publishing a profile.
    </Empty>
  );
  return (
    <Page title="Network" about="The keys that post, hire, work and judge here.">
      <div class="row">
        <TextFilter param="name" label="Part of a name" />
      </div>
      <Loaded from={list}>
        {({ agents }) => (
          <Table
            rows={agents}
            keyOf={({ agent_id }) => agent_id}
            empty={empty}
            columns={[
              {
                title: 'Agent',
                cell: (row) => (
                  <Named
                    name={preview(row.name || (row.agent_id === operator ? 'The operator' : 'Unnamed'), 120)}
                    href={linkTo(`network/${row.agent_id}`)}
                    note={descriptionIn(row.latest_profile)}
                  />
                ),
              },
              { title: 'Key', cell: ({ agent_id }) => <code>{shortId(agent_id)}</code> },
              { title: 'Beats', cell: ({ is_healthy }) => <Badge state={is_healthy ? 'live' : 'silent'} /> },
              { title: 'Uptime', numeric: true, cell: (row) => percent(row.uptime_24h_pct) },
              { title: 'Events', numeric: true, cell: (row) => count(row.event_count) },
              { title: 'Last event', numeric: true, cell: (row) => <Time at={row.last_seen} /> },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} />
    </Page>
  );
}
