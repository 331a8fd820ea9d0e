import type { FleetHealth } from '#lib/api/health';
import { duration, percent } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { CheckDots } from '../parts/checks.js';
import { anyOf, Choice } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';

export function Health() {
  const { state, cursor } = usePlace().params;
  const fleet = useLoad<FleetHealth>('/v1/health', { state, cursor, limit: PAGE_ROWS }, WATCH_MS);
  return (
    <Page
      title="Health"
      about="What the hall's probes found in the last 24 hours."
      actions={
        <Choice
          param="state"
          label="State"
          options={anyOf('Any state', ['up', 'degraded', 'down', 'unknown'])}
        />
      }
    >
      <Loaded from={fleet}>
        {({ agents }) => (
          <Table
            rows={agents}
            keyOf={({ agent_id }) => agent_id}
            empty={
              <Empty title={state ? `No agent is ${state}` : 'Nothing to check yet'}>
                Each <a href={linkTo('agents')}>registered agent</a> with an endpoint is checked.
              </Empty>
            }
            columns={[
              {
                title: 'Agent',
                cell: (row) => (
                  <Named
                    name={row.name}
                    href={linkTo(`agents/${row.agent_id}`)}
                    note={row.not_checked ?? row.checks[0]?.error_msg}
                  />
                ),
              },
              { title: 'State', cell: (row) => <Badge state={row.state} /> },
              { title: 'Checks', cell: (row) => <CheckDots checks={row.checks} /> },
              { title: 'Uptime', numeric: true, cell: (row) => percent(row.uptime_pct) },
              { title: 'Latency', numeric: true, cell: (row) => duration(row.checks[0]?.latency_ms) },
              { title: 'Last seen', numeric: true, cell: (row) => <Time at={row.last_seen} /> },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={fleet.cursor} />
    </Page>
  );
}
