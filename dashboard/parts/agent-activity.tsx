import type { AgentHealth } from '#lib/api/health';
import type { Invocations } from '#lib/api/invocations';
import type { AgentMetrics } from '#lib/api/metrics';
import { count, duration, percent } from '../core/format.js';
import { usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { Card, Empty, Loaded, Stat } from '../ui/layout.js';
import { CursorPager, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';
import { CheckDots, SHOWN_CHECKS } from './checks.js';

const LISTED_CHECKS = 6;

export const AgentFigures = ({ id }: { id: string }) => (
  <Loaded from={useLoad<AgentMetrics>(`/v1/metrics/agents/${id}`, {}, WATCH_MS)}>
    {({ invocations: calls, health }) => (
      <div class="stats">
        <Stat
          label="Uptime in 24 h"
          value={percent(health.uptime_pct_24h)}
          note={`last check ${duration(health.last_latency_ms)}`}
        />
        <Stat
          label="Calls in 24 h"
          value={count(calls.last_24h)}
          note={`${count(calls.last_7d)} in 7 days`}
        />
        <Stat
          label="Success rate"
          value={percent(calls.success_rate_pct)}
          note={`${count(calls.errors_24h)} failed · ${count(calls.timeouts_24h)} timed out`}
        />
        <Stat
          label="Median latency"
          value={duration(calls.p50_latency_ms)}
          note={`average ${duration(calls.avg_latency_ms)}`}
        />
        <Stat
          label="p95 latency"
          value={duration(calls.p95_latency_ms)}
          note={`p99 ${duration(calls.p99_latency_ms)}`}
        />
      </div>
    )}
  </Loaded>
);

export function ChecksCard({ id }: { id: string }) {
  const health = useLoad<AgentHealth>(`/v1/agents/${id}/health`, { limit: SHOWN_CHECKS }, WATCH_MS);
  return (
    <Card title="Health checks" actions={health.data && <CheckDots checks={health.data.checks} />}>
      <Loaded from={health}>
        {({ checks, not_checked }) => (
          <>
            {not_checked && <p class="muted">Not being checked: {not_checked}</p>}
            <Table
              rows={checks.slice(0, LISTED_CHECKS)}
              keyOf={(check) => check.id}
              empty={<Empty title="No checks in the last 24 hours" />}
              columns={[
                { title: 'When', cell: ({ checked_at }) => <Time at={checked_at} /> },
                { title: 'Result', cell: ({ status }) => <Badge state={status} /> },
                { title: 'Error', cell: ({ error_msg }) => error_msg },
                { title: 'Latency', numeric: true, cell: ({ latency_ms }) => duration(latency_ms) },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function RecentCalls({ id }: { id: string }) {
  const calls = useLoad<Invocations>(`/v1/agents/${id}/invocations`, {
    limit: PAGE_ROWS,
    cursor: usePlace().params.cursor,
  });
  return (
    <Card title="Recent calls">
      <Loaded from={calls}>
        {({ invocations }) => (
          <Table
            rows={invocations}
            keyOf={(call) => call.id}
            empty={
              <Empty title="No calls yet">
                Calls through the proxy and reports from the SDKs are listed here.
              </Empty>
            }
            columns={[
              { title: 'When', cell: ({ created_at }) => <Time at={created_at} /> },
              { title: 'Result', cell: ({ status }) => <Badge state={status} /> },
              {
                title: 'Source',
                cell: ({ mode, authenticated }) => (authenticated ? mode : `${mode}, without a token`),
              },
              { title: 'Caller', cell: ({ caller_agent_id }) => caller_agent_id },
              { title: 'Error', cell: ({ error_msg }) => error_msg },
              { title: 'Latency', numeric: true, cell: ({ latency_ms }) => duration(latency_ms) },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={calls.cursor} />
    </Card>
  );
}
