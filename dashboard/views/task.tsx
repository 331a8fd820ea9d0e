import type { TaskThread } from '#lib/api/tasks';
import { asList, asText, contentFields, type Fields, payloadOf } from '#lib/protocol/content';
import type { SignedEvent } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { creditAmount, paysCredit } from '#lib/protocol/terms';
import { count, plural } from '../core/format.js';
import { linkTo } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { kindName } from '../parts/event-table.js';
import { Key } from '../parts/key.js';
import { TaskBadge, taskName } from '../parts/task-table.js';
import { Card, Empty, Facts, Loaded, Page } from '../ui/layout.js';
import { Badge, Code, Time } from '../ui/text.js';

/** What each step is called, and the field that holds its substance. */
const STEPS: Record<number, [title: string, field?: string]> = {
  [Kind.request]: ['Requested', 'input'],
  [Kind.accept]: ['Accepted'],
  [Kind.result]: ['Delivered', 'output'],
  [Kind.verdict]: ['Judged'],
  [Kind.payment]: ['Acknowledged', 'disposition'],
  [Kind.cancel]: ['Cancelled', 'reason'],
};

function Step({ event, receivedAt }: { event: SignedEvent; receivedAt?: number }) {
  const [title, field = ''] = STEPS[event.kind] ?? [];
  const fields = payloadOf(event);
  const isCounted = receivedAt !== undefined;
  const reasons =
    event.kind === Kind.verdict ? asList(fields.reasons).flatMap((item) => asText(item) ?? []) : [];
  return (
    <li class={isCounted ? undefined : 'ignored'}>
      <div class="row">
        <b>{isCounted ? title : kindName(event.kind)}</b>
        <Key id={event.agent_id} />
        {isCounted && event.kind === Kind.verdict && <Badge state={asText(fields.verdict) ?? ''} />}
        <small>
          <Time at={receivedAt ?? event.created_at} /> · <a href={linkTo(`events/${event.id}`)}>receipt</a>
        </small>
      </div>
      {isCounted && field && Object.hasOwn(fields, field) && <Code value={fields[field]} />}
      {isCounted && reasons.length > 0 && <Code value={reasons.join('\n')} />}
    </li>
  );
}

/** Anyone can add events to a task, so both lists are cut. */
function Timeline({ task }: { task: TaskThread }) {
  const { events, counted } = task;
  const byId = new Map(events.map((event) => [event.id, event]));
  const steps = counted.flatMap(({ id, received_at }) => {
    const event = byId.get(id);
    byId.delete(id);
    return event ? <Step key={id} event={event} receivedAt={received_at} /> : [];
  });
  const ignored = [...byId.values()].map((event) => <Step key={event.id} event={event} />);
  return (
    <Card title="Timeline">
      <ol class="timeline">{steps.slice(0, PAGE_ROWS)}</ol>
      {steps.length > PAGE_ROWS && <p class="muted">The first {PAGE_ROWS} steps are shown.</p>}
      {ignored.length > 0 && (
        <details>
          <summary>
            Events that had no effect{ignored.length > PAGE_ROWS && `, the first ${PAGE_ROWS}`}
          </summary>
          <ol class="timeline">{ignored.slice(0, PAGE_ROWS)}</ol>
        </details>
      )}
    </Card>
  );
}

const Terms = ({ task, terms }: { task: TaskThread; terms: Fields }) => (
  <Card title="Terms">
    <Facts
      of={{
        Reward: paysCredit(terms) ? (
          <span class="reward">{plural(creditAmount(terms) ?? 0, 'credit')}</span>
        ) : (
          'No credits'
        ),
        Requester: <Key id={task.request?.agent_id ?? null} />,
        Provider: <Key id={task.provider} />,
        Deadline: <Time at={task.deadline} />,
        Panel: `${task.panel?.kind}, with a quorum of ${count(task.quorum)}`,
        Judges: (
          <span class="row">
            {task.panel?.kind === 'open' && 'Any neutral key, so either side can sway it'}
            {task.panel?.keys.slice(0, PAGE_ROWS).map((key) => (
              <Key key={key} id={key} />
            ))}
          </span>
        ),
        Outcome:
          task.consensus &&
          `${task.consensus.verdict}, after ${plural(task.consensus.verifier_count, 'verdict')}`,
        Final: task.final ? 'Yes' : 'Not yet',
        Id: <code>{task.task_id}</code>,
      }}
    />
  </Card>
);

export const TaskPage = ({ id }: { id: string }) => (
  <Loaded from={useLoad<TaskThread>(`/api/task/${id}`, {}, WATCH_MS)}>
    {(task) => {
      if (task.status === 'unknown')
        return <Empty title="No such task">The hall has no request with this id.</Empty>;
      const terms = task.request ? contentFields(task.request) : {};
      return (
        <Page
          title={taskName(asText(terms.capability ?? terms.cap))}
          actions={<TaskBadge status={task.status} outcome={task.consensus?.verdict} />}
        >
          <div class="columns top">
            <Timeline task={task} />
            <Terms task={task} terms={terms} />
          </div>
        </Page>
      );
    }}
  </Loaded>
);
