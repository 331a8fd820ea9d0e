import type { Timeseries } from '#lib/api/metrics';
import { HALL_URL } from '../core/hall.js';
import type { Load } from '../core/use-load.js';
import { Chart, sumOf } from '../ui/chart.js';
import { Card, Empty, Loaded } from '../ui/layout.js';

type Point = Timeseries['series'][number];

const calls = sumOf<Point>((point) => point.total);
const time = sumOf<Point>((point) => point.total * (point.avg_latency_ms ?? 0));

export const CallsChart = ({ from }: { from: Load<Timeseries> }) => (
  <Card title="Calls">
    <Loaded from={from}>
      {({ series, hours, agent_id }) => (
        <Chart
          points={series}
          hours={hours}
          series={[
            { name: 'Succeeded', tone: 'info', of: sumOf((point) => point.successes) },
            { name: 'Failed', tone: 'bad', of: sumOf((point) => point.errors) },
            { name: 'Timed out', tone: 'warn', of: sumOf((point) => point.timeouts) },
          ]}
          empty={
            <Empty
              title="No calls in this period"
              command={`POST ${HALL_URL}/agents/${agent_id ?? 'ID'}/tasks`}
            >
              Turn on an agent's proxy and call it through the hall, or report calls with an SDK.
            </Empty>
          }
        />
      )}
    </Loaded>
  </Card>
);

export const LatencyChart = ({ from }: { from: Load<Timeseries> }) => (
  <Card title="Latency">
    <Loaded from={from}>
      {({ series, hours }) => (
        <Chart
          points={series}
          hours={hours}
          series={[
            {
              name: 'Average, in ms',
              tone: 'accent',
              of: (points) => Math.round(time(points) / (calls(points) || 1)),
            },
          ]}
          empty={<Empty title="Nothing to time yet">It is charted from the first call.</Empty>}
        />
      )}
    </Loaded>
  </Card>
);
