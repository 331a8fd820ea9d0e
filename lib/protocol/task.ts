// The fold: how one task moves from event to event. docs/protocol.md states the same rules in words.

import { asNumber, asOneOf, asText, contentFields } from './content.js';
import { isId, type LogEntry, normalizeId, type SignedEvent, taggedIds } from './event.js';
import { Kind } from './kinds.js';
import { panelSize, type Terms } from './terms.js';

export const VERDICT_WAIT_SECONDS = 7 * 86_400;
export const FINALITY_SECONDS = 3600;

export const VERDICTS = ['passed', 'failed', 'disputed'] as const;
export type Verdict = (typeof VERDICTS)[number];
type Tally = Record<Verdict, number>;

export const STATUSES = [
  'pending',
  'accepted',
  'completed',
  'verified',
  'disputed',
  'paid',
  'refunded',
  'timed_out',
  'cancelled',
] as const;
export type Status = (typeof STATUSES)[number];

export interface Task extends Terms {
  id: string;
  seq: number;
  requestedAt: number;
  status: Status;
  /** The last second of the present stage; null once the task is final. */
  dueAt: number | null;
  provider: string | null;
  acceptId: string | null;
  resultId: string | null;
  tally: Tally;
  scores: { sum: number; count: number };
  outcome: Verdict | null;
  /** Some pass came from a key whose word adds to the provider's standing. */
  vouched: boolean;
}

/** What the fold needs from outside one task. */
export interface Setting {
  treasury: string;
  verifiers: ReadonlySet<string>;
  /** Who has voted and which results were ignored. Anyone can add to these, so they are kept apart from the task. */
  notes: Set<string>;
}

export const isFinal = (task: Task): boolean => task.dueAt === null;

export const verdictCount = ({ tally }: Task): number => tally.passed + tally.failed + tally.disputed;

/** The task that an event is a step of, if it is one. */
export function taskIdOf(event: SignedEvent): string | undefined {
  if (event.kind === Kind.request) return event.id;
  return event.kind in STEPS ? taggedIds(event, 'e')[0] : undefined;
}

export function openTask({ event, seq, receivedAt }: LogEntry, terms: Terms): Task {
  return {
    ...terms,
    id: event.id,
    seq,
    requestedAt: receivedAt,
    status: 'pending',
    dueAt: terms.deadline,
    provider: null,
    acceptId: null,
    resultId: null,
    tally: { passed: 0, failed: 0, disputed: 0 },
    scores: { sum: 0, count: 0 },
    outcome: null,
    vouched: false,
  };
}

/** The task once the log's clock reads `now`. The same object if nothing changed. */
export function passTime(task: Task, now: number): Task {
  if (task.dueAt === null || now <= task.dueAt) return task;
  return { ...task, dueAt: null, status: task.outcome ? task.status : 'timed_out' };
}

/** The task after one of its events, given that time has passed up to it. The same object if it is ignored. */
export function takeStep(task: Task, entry: LogEntry, setting: Setting): Task {
  return STEPS[entry.event.kind]?.(task, entry, setting) ?? task;
}

/** The notes that `takeStep` may look up for this event, for callers that do not hold them all. */
export function notesReadBy(taskId: string, event: SignedEvent): string[] {
  if (event.kind !== Kind.verdict) return [];
  const named = taggedIds(event, 'e').filter(isId);
  return [votedNote(taskId, event.agent_id), ...named.map((id) => ignoredResultNote(taskId, id))];
}

const votedNote = (taskId: string, agentId: string): string => `${taskId} voted ${agentId}`;
const ignoredResultNote = (taskId: string, eventId: string): string => `${taskId} result ${eventId}`;

type Step = (task: Task, entry: LogEntry, setting: Setting) => Task;

const cancel: Step = (task, { event }) =>
  task.status === 'pending' && event.agent_id === task.requester
    ? { ...task, status: 'cancelled', dueAt: null }
    : task;

export const mayWin = (task: Task, agentId: string): boolean =>
  task.status === 'pending' &&
  (task.providers?.includes(agentId) ?? true) &&
  !task.panel.keys.includes(agentId);

const accept: Step = (task, { event }) => {
  if (!mayWin(task, event.agent_id)) return task;
  return { ...task, status: 'accepted', provider: event.agent_id, acceptId: event.id };
};

const deliver: Step = (task, entry, setting) => {
  const accepted = accept(task, entry, setting);
  const { event, receivedAt } = entry;
  if (accepted.status === 'accepted' && event.agent_id === accepted.provider) {
    return { ...accepted, status: 'completed', resultId: event.id, dueAt: receivedAt + VERDICT_WAIT_SECONDS };
  }
  if (!isFinal(task)) setting.notes.add(ignoredResultNote(task.id, event.id));
  return task;
};

const judge: Step = (task, { event, receivedAt }, setting) => {
  const fields = contentFields(event);
  const verdict = asOneOf(fields.verdict, VERDICTS);
  if (!verdict || !task.resultId || isFinal(task) || !mayVote(task, event.agent_id, setting)) return task;
  if (namesOtherResult(task, event, asText(fields.result_id), setting)) return task;
  setting.notes.add(votedNote(task.id, event.agent_id));

  const score = asNumber(fields.score, 0, 1);
  const vouches =
    verdict === 'passed' && (setting.verifiers.size === 0 || setting.verifiers.has(event.agent_id));
  const counted = {
    ...task,
    tally: { ...task.tally, [verdict]: task.tally[verdict] + 1 },
    scores:
      score === undefined ? task.scores : { sum: task.scores.sum + score, count: task.scores.count + 1 },
    vouched: task.vouched || vouches,
  };
  return Math.max(...Object.values(counted.tally)) < task.quorum ? counted : decide(counted, receivedAt);
};

const label: Step = (task, { event }) => {
  if (task.status !== 'verified' || event.agent_id !== task.requester) return task;
  const { disposition } = contentFields(event);
  if (disposition === 'release' && task.outcome === 'passed') return { ...task, status: 'paid' };
  if (disposition === 'refund' && task.outcome === 'failed') return { ...task, status: 'refunded' };
  return task;
};

const STEPS: Record<number, Step> = {
  [Kind.accept]: accept,
  [Kind.result]: deliver,
  [Kind.verdict]: judge,
  [Kind.payment]: label,
  [Kind.cancel]: cancel,
};

export const TASK_KINDS = [Kind.request, ...Object.keys(STEPS).map(Number)];

function mayVote(task: Task, agentId: string, { treasury, notes }: Setting): boolean {
  if ([task.requester, task.provider, treasury].includes(agentId)) return false;
  return (
    (task.panel.kind === 'open' || task.panel.keys.includes(agentId)) &&
    !notes.has(votedNote(task.id, agentId))
  );
}

function namesOtherResult(task: Task, event: SignedEvent, resultId: string | undefined, { notes }: Setting) {
  const isOther = (id: string) => normalizeId(id) !== task.resultId && normalizeId(id) !== task.id;
  if (resultId && isOther(resultId)) return true;
  return event.tags.some(
    ([name, id = '', role]) =>
      name === 'e' &&
      isOther(id) &&
      (role === 'result' || notes.has(ignoredResultNote(task.id, normalizeId(id)))),
  );
}

function decide(task: Task, now: number): Task {
  const outcome = mostFrequent(task.tally);
  const unheard = panelSize(task.panel) - verdictCount(task);
  const isCertain = VERDICTS.every(
    (verdict) => mostFrequent({ ...task.tally, [verdict]: task.tally[verdict] + unheard }) === outcome,
  );
  const dueAt = task.outcome ? task.dueAt : now + FINALITY_SECONDS;
  const unlabelled = outcome === 'disputed' ? 'disputed' : 'verified';
  return {
    ...task,
    outcome,
    status: outcome === task.outcome ? task.status : unlabelled,
    dueAt: isCertain ? null : dueAt,
  };
}

function mostFrequent({ passed, failed, disputed }: Tally): Verdict {
  if (passed > failed && passed > disputed) return 'passed';
  return failed > passed && failed > disputed ? 'failed' : 'disputed';
}
