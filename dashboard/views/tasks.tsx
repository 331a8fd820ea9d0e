import type { Economy } from '#lib/api/economy';
import type { TaskSummary, Tasks as TasksPage } from '#lib/api/tasks';
import { STATUSES, type Status } from '#lib/protocol/task';
import { count, plural } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { Key } from '../parts/key.js';
import { NoTasks, TaskBadge, TaskLink, TaskTable } from '../parts/task-table.js';
import { anyOf, Choice, TextFilter } from '../ui/filters.js';
import { Card, Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager } from '../ui/table.js';
import { Time } from '../ui/text.js';

const CARDS_PER_LANE = 6;

const LANES: Record<string, Status[]> = {
  Open: ['pending'],
  'In progress': ['accepted'],
  'Awaiting a verdict': ['completed'],
  Finished: ['verified', 'paid', 'refunded', 'disputed', 'timed_out', 'cancelled'],
};

const TaskCard = ({ task }: { task: TaskSummary }) => (
  <article class="task">
    <div>
      <TaskLink task={task} />
      <span class="reward">{plural(task.amount, 'credit')}</span>
    </div>
    <Key id={task.provider ?? task.requester} />
    <div>
      <TaskBadge {...task} />
      <Time at={task.requested_at} />
    </div>
  </article>
);

function Lane({ title, statuses, totals }: { title: string; statuses: Status[]; totals: Economy['totals'] }) {
  // A lane's statuses never change, so neither does the number of hooks.
  const loads = statuses.map((status) =>
    useLoad<TasksPage>('/v1/tasks', { status, limit: CARDS_PER_LANE }, WATCH_MS),
  );
  const total = statuses.reduce((sum, status) => sum + (totals.by_status[status] ?? 0), 0);
  // A task that moved between two answers is in both.
  const tasks = [
    ...new Map(loads.flatMap(({ data }) => data?.tasks ?? []).map((task) => [task.task_id, task])).values(),
  ]
    .sort((a, b) => b.requested_at - a.requested_at)
    .slice(0, CARDS_PER_LANE);
  return (
    <Card title={title} actions={<span class="muted">{count(total)}</span>}>
      <Loaded from={loads.find(({ data }) => !data) ?? loads[0] ?? {}}>
        {() =>
          tasks.length > 0 ? (
            tasks.map((task) => <TaskCard key={task.task_id} task={task} />)
          ) : (
            <p class="empty muted">None</p>
          )
        }
      </Loaded>
      {total > CARDS_PER_LANE && (
        <a href={linkTo('tasks', { status: statuses.length > 1 ? 'all' : statuses[0] })}>See more</a>
      )}
    </Card>
  );
}

const Board = () => (
  <Loaded from={useLoad<Economy>('/v1/economy', { hours: 1 }, WATCH_MS)}>
    {({ totals }) =>
      totals.tasks === 0 ? (
        <NoTasks />
      ) : (
        <div class="board">
          {Object.entries(LANES).map(([title, statuses]) => (
            <Lane key={title} title={title} statuses={statuses} totals={totals} />
          ))}
        </div>
      )
    }
  </Loaded>
);

function List() {
  const { status, capability, requester, provider, cursor } = usePlace().params;
  const filters = { status: status === 'all' ? undefined : status, capability, requester, provider };
  const list = useLoad<TasksPage>('/v1/tasks', { ...filters, cursor, limit: PAGE_ROWS }, WATCH_MS);
  return (
    <>
      <Loaded from={list}>
        {({ tasks }) => (
          <TaskTable
            tasks={tasks}
            empty={<Empty title="No task matches">Clear the filters to see the board.</Empty>}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} />
    </>
  );
}

export const Tasks = () => (
  <Page title="Tasks" about="Paid work, from request to verdict.">
    <div class="row">
      <Choice param="status" label="Status" options={anyOf('Board', ['all', ...STATUSES])} />
      <TextFilter param="capability" label="Capability" />
      <TextFilter param="requester" label="Requester's key" />
      <TextFilter param="provider" label="Provider's key" />
    </div>
    {Object.keys(usePlace().params).length > 0 ? <List /> : <Board />}
  </Page>
);
