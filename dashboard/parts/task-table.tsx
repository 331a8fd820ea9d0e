import type { ComponentChildren } from 'preact';
import type { TaskSummary } from '#lib/api/tasks';
import { preview } from '#lib/protocol/content';
import { count } from '../core/format.js';
import { HALL_URL } from '../core/hall.js';
import { linkTo } from '../core/router.js';
import { Empty } from '../ui/layout.js';
import { Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';
import { Key } from './key.js';

export const taskName = (capability: string | null | undefined): string =>
  preview(capability || 'Untitled task', 120);

export const TaskLink = ({ task }: { task: TaskSummary }) => (
  <Named name={taskName(task.capability)} href={linkTo(`tasks/${task.task_id}`)} />
);

/** A verified task has passed or failed, which is what a reader wants to know. */
export const TaskBadge = ({ status, outcome }: { status: string; outcome: string | null | undefined }) => (
  <Badge state={(status === 'verified' && outcome) || status} />
);

const FIRST_TASK = `guildhall join requester --url ${HALL_URL}
guildhall join worker
guildhall join judge
guildhall work shout --as worker --exec 'tr a-z A-Z' &
guildhall verify shout --as judge --exec 'echo passed' &
guildhall hire shout hello --reward 10 --verifier judge`;

export const NoTasks = () => (
  <Empty title="No tasks yet" command={FIRST_TASK}>
    Run these in a terminal, and watch one being taken, judged and paid.
  </Empty>
);

export const TaskTable = ({ tasks, empty }: { tasks: TaskSummary[]; empty: ComponentChildren }) => (
  <Table
    rows={tasks}
    keyOf={({ task_id }) => task_id}
    empty={empty}
    columns={[
      { title: 'Task', cell: (task) => <TaskLink task={task} /> },
      { title: 'Status', cell: (task) => <TaskBadge {...task} /> },
      { title: 'Requester', cell: ({ requester }) => <Key id={requester} /> },
      { title: 'Provider', cell: ({ provider }) => <Key id={provider} /> },
      { title: 'Reward', numeric: true, cell: ({ amount }) => count(amount) },
      { title: 'Posted', numeric: true, cell: ({ requested_at }) => <Time at={requested_at} /> },
    ]}
  />
);
