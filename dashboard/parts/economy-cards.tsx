import type { Economy } from '#lib/api/economy';
import type { LogInfo } from '#lib/api/events';
import { count } from '../core/format.js';
import { type Load, useLoad } from '../core/use-load.js';
import { Chart, sumOf } from '../ui/chart.js';
import { Card, Empty, Loaded } from '../ui/layout.js';
import { Table } from '../ui/table.js';
import { Key } from './key.js';
import { NoTasks } from './task-table.js';

const Quiet = () => <Empty title="No tasks in this period">Choose a longer one in Economy.</Empty>;

export const VolumeChart = ({ from }: { from: Load<Economy> }) => (
  <Card title="Credits paid">
    <Loaded from={from}>
      {({ series, hours, totals }) => (
        <Chart
          points={series}
          hours={hours}
          series={[
            { name: 'To providers', tone: 'accent', of: sumOf((point) => point.volume - point.fees) },
            { name: 'Fees', tone: 'good', of: sumOf((point) => point.fees) },
          ]}
          empty={totals.tasks > 0 ? <Quiet /> : <NoTasks />}
        />
      )}
    </Loaded>
  </Card>
);

export const TasksChart = ({ from }: { from: Load<Economy> }) => (
  <Card title="Tasks">
    <Loaded from={from}>
      {({ series, hours }) => (
        <Chart
          grouped
          points={series}
          hours={hours}
          series={[
            { name: 'Requested', tone: 'info', of: sumOf((point) => point.requested) },
            { name: 'Settled', tone: 'good', of: sumOf((point) => point.settled) },
          ]}
          empty={<Quiet />}
        />
      )}
    </Loaded>
  </Card>
);

export function TopEarners({ from, rows }: { from: Load<Economy>; rows?: number }) {
  const treasury = useLoad<LogInfo>('/api/log/info').data?.treasury_agent_id;
  return (
    <Card title="Largest balances">
      <Loaded from={from}>
        {({ top_earners }) => (
          <Table
            rows={top_earners.slice(0, rows)}
            keyOf={({ agent_id }) => agent_id}
            empty={
              <Empty title="Nobody has been paid yet" command={'guildhall work shout --exec "tr a-z A-Z"'}>
                Any command can take paid work.
              </Empty>
            }
            columns={[
              {
                title: 'Key',
                cell: ({ agent_id }) => (
                  <Key id={agent_id} title={agent_id === treasury ? 'Treasury' : undefined} />
                ),
              },
              { title: 'Verified tasks', numeric: true, cell: (row) => count(row.verified_provider_tasks) },
              {
                title: 'Credits',
                numeric: true,
                cell: ({ balance }) => <span class="reward">{count(balance)}</span>,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
