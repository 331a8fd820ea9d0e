import type { Economy as Figures } from '#lib/api/economy';
import { STATUSES } from '#lib/protocol/task';
import { count } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { useLoad, WATCH_MS } from '../core/use-load.js';
import { TasksChart, TopEarners, VolumeChart } from '../parts/economy-cards.js';
import { sumOf } from '../ui/chart.js';
import { HoursChoice } from '../ui/filters.js';
import { Card, Loaded, Page, Stat } from '../ui/layout.js';
import { Badge } from '../ui/text.js';

function Totals({ series, totals }: Figures) {
  const inPeriod = (name: 'requested' | 'settled' | 'volume' | 'fees') =>
    count(sumOf<Figures['series'][number]>((point) => point[name])(series));
  return (
    <div class="stats">
      <Stat label="Credits paid" value={inPeriod('volume')} note={`${count(totals.volume)} in all`} />
      <Stat label="Fees" value={inPeriod('fees')} note={`${count(totals.fees)} in all`} />
      <Stat label="Tasks requested" value={inPeriod('requested')} note={`${count(totals.tasks)} in all`} />
      <Stat label="Tasks settled" value={inPeriod('settled')} note="passed, and so paid" />
    </div>
  );
}

const ByStatus = ({ totals: { by_status, tasks } }: Figures) => (
  <ul class="shares">
    {STATUSES.map((status) => (
      <li key={status}>
        <a href={linkTo('tasks', { status })}>
          <Badge state={status} />
        </a>
        <i style={{ width: `${(100 * (by_status[status] ?? 0)) / (tasks || 1)}%` }} />
        <span>{count(by_status[status] ?? 0)}</span>
      </li>
    ))}
  </ul>
);

export function Economy() {
  const economy = useLoad<Figures>('/v1/economy', { hours: usePlace().params.hours }, WATCH_MS);
  return (
    <Page
      title="Economy"
      about="A task that passes pays its provider, less a tenth for the treasury."
      actions={<HoursChoice />}
    >
      <Loaded from={economy}>
        {(data) => (
          <>
            <Totals {...data} />
            <div class="columns pairs">
              <VolumeChart from={{ data }} />
              <TasksChart from={{ data }} />
              <TopEarners from={{ data }} />
              <Card title="All tasks, by status">
                <ByStatus {...data} />
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
