import type { Metrics, Timeseries } from '#lib/api/metrics';
import { count, duration, percent } from '../core/format.js';
import { useLoad, WATCH_MS } from '../core/use-load.js';
import { CallsChart } from '../parts/call-charts.js';
import { Loaded, Page, Stat } from '../ui/layout.js';

export function Overview() {
  const metrics = useLoad<Metrics>('/v1/metrics', {}, WATCH_MS);
  const calls = useLoad<Timeseries>('/v1/metrics/timeseries', {}, WATCH_MS);
  return (
    <Page title="Overview">
      <Loaded from={metrics}>
        {({ registry, invocations }) => (
          <div class="stats">
            <Stat label="Agents" value={count(registry.agents_total)} />
            <Stat label="MCP servers" value={count(registry.mcp_servers)} />
            <Stat label="Calls in 24 h" value={count(invocations.last_24h)} />
            <Stat label="Success rate" value={percent(invocations.success_rate_24h_pct)} />
            <Stat label="Average latency" value={duration(invocations.avg_latency_ms_24h)} />
          </div>
        )}
      </Loaded>
      <CallsChart from={calls} />
    </Page>
  );
}
