import type { Economy } from '#lib/api/economy';
import type { Metrics, Timeseries } from '#lib/api/metrics';
import type { Stats } from '#lib/api/network';
import type { Tasks } from '#lib/api/tasks';
import { compact, count, duration, percent, plural } from '../core/format.js';
import { linkTo } from '../core/router.js';
import { useSession } from '../core/session.js';
import { useLoad, WATCH_MS } from '../core/use-load.js';
import { CallsChart } from '../parts/call-charts.js';
import { TopEarners, VolumeChart } from '../parts/economy-cards.js';
import { TaskTable } from '../parts/task-table.js';
import { Card, Empty, Loaded, Page, Stat } from '../ui/layout.js';
import { Named, Table } from '../ui/table.js';

const ROWS = 5;

function FirstSteps() {
  const { mayWrite } = useSession();
  return (
    <Empty title="Welcome. This hall is still empty">
      {!mayWrite && (
        <>
          <a href={linkTo('settings')}>Sign in</a> with the admin token.{' '}
        </>
      )}
      <a href={linkTo('agents')}>Register an agent</a>, or post a first task as shown below.
    </Empty>
  );
}

function Figures({
  metrics: { registry, invocations, health },
  economy,
}: {
  metrics: Metrics;
  economy: Economy | undefined;
}) {
  const { sdk = 0, proxy = 0 } = invocations.mode_breakdown;
  return (
    <div class="stats">
      <Stat
        label="Agents"
        value={count(registry.agents_total)}
        note={`${count(registry.agents_active)} active · ${count(health.agents_down)} down`}
      />
      <Stat label="MCP servers" value={count(registry.mcp_servers)} note="active" />
      <Stat
        label="Calls in 24 h"
        value={count(invocations.last_24h)}
        note={`${compact(sdk)} SDK · ${compact(proxy)} proxy`}
      />
      <Stat label="Success rate" value={percent(invocations.success_rate_24h_pct)} note="of those calls" />
      <Stat
        label="Average latency"
        value={duration(invocations.avg_latency_ms_24h)}
        note={`p95 ${duration(invocations.p95_latency_ms_24h)}`}
      />
      <Stat
        label="Credits paid in all"
        value={count(economy?.totals.volume)}
        note={economy && `${plural(economy.totals.tasks, 'task')} posted`}
      />
    </div>
  );
}

const Busiest = ({ agents }: { agents: Metrics['top_agents'] }) => (
  <Table
    rows={agents}
    keyOf={({ id }) => id}
    empty={<Empty title="No agent has been called today">The five busiest will be listed here.</Empty>}
    columns={[
      { title: 'Agent', cell: ({ id, name }) => <Named name={name} href={linkTo(`agents/${id}`)} /> },
      { title: 'Calls', numeric: true, cell: (row) => count(row.invocations_24h) },
      { title: 'Success', numeric: true, cell: (row) => percent(row.success_rate_pct) },
      { title: 'Latency', numeric: true, cell: (row) => duration(row.avg_latency_ms) },
    ]}
  />
);

export function Overview() {
  const metrics = useLoad<Metrics>('/v1/metrics', {}, WATCH_MS);
  const calls = useLoad<Timeseries>('/v1/metrics/timeseries', {}, WATCH_MS);
  const economy = useLoad<Economy>('/v1/economy', {}, WATCH_MS);
  const tasks = useLoad<Tasks>('/v1/tasks', { limit: ROWS }, WATCH_MS).data?.tasks ?? [];
  const stats = useLoad<Stats>('/api/stats', {}, WATCH_MS).data;
  // The built-in agent is always there.
  const isEmpty = metrics.data?.registry.agents_total === 1 && economy.data?.totals.tasks === 0;
  return (
    <Page
      title="Overview"
      about={
        stats && `${plural(stats.total_events, 'signed event')} from ${plural(stats.unique_agents, 'key')}.`
      }
    >
      {isEmpty && <FirstSteps />}
      <Loaded from={metrics}>{(data) => <Figures metrics={data} economy={economy.data} />}</Loaded>
      <div class="columns pairs">
        <CallsChart from={calls} />
        <VolumeChart from={economy} />
        <Card title="Busiest agents">
          <Loaded from={metrics}>{({ top_agents }) => <Busiest agents={top_agents} />}</Loaded>
        </Card>
        <TopEarners from={economy} rows={ROWS} />
      </div>
      {tasks.length > 0 && (
        <Card title="Latest tasks" actions={<a href={linkTo('tasks')}>Open the board</a>}>
          <TaskTable tasks={tasks} empty={null} />
        </Card>
      )}
    </Page>
  );
}
