// Loads the part of the Book that a page of the log touches, and saves what the page changed.

import { hash } from 'node:crypto';
import { type Account, Book, type Change } from '#lib/protocol/book';
import { eventJson, isId, type LogEntry } from '#lib/protocol/event';
import { notesReadBy, type Task, taskIdOf } from '#lib/protocol/task';
import type { Queries } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import type { LogInfo } from '#proto/relay/v1/log';
import { saveEconomy } from './economy.js';
import { saveOpenTasks } from './home/open-tasks.js';

export const BOOK_TABLES = [
  'tasks',
  'open_tasks',
  'steps',
  'notes',
  'verifiers',
  'accounts',
  'journal',
  'statuses',
  'hours',
].map((name) => `ledger.${name}`);

export const ACCOUNT_COLUMNS = 'balance, locked, verified_provider_tasks AS "verifiedProviderTasks"';

/** A capability can be any text of any length, so it is searched by its hash. */
export const capabilityHash = (capability: string): string => hash('sha256', capability, 'base64');

/** Everything that `entries` can read or change, and the tasks `alsoTasks`. */
export async function loadBook(
  tx: Queries,
  info: LogInfo,
  entries: LogEntry[],
  alsoTasks: string[],
): Promise<Book> {
  const steps = entries
    .map(({ event }) => ({ event, taskId: taskIdOf(event) ?? '' }))
    .filter(({ taskId }) => isId(taskId));
  const wantedNotes = steps.flatMap(({ taskId, event }) => notesReadBy(taskId, event));
  const [tasks, notes, verifiers] = await Promise.all([
    tx.query<{ state: string }>('SELECT state FROM ledger.tasks WHERE id = ANY ($1::text[])', [
      [...steps.map(({ taskId }) => taskId), ...alsoTasks],
    ]),
    tx.query<{ note: string }>('SELECT note FROM ledger.notes WHERE note = ANY ($1::text[])', [wantedNotes]),
    tx.query<{ agent_id: string }>('SELECT agent_id FROM ledger.verifiers'),
  ]);

  const book = new Book(info.operatorAgentId, info.treasuryAgentId);
  for (const { note } of notes) book.notes.add(note);
  for (const { agent_id } of verifiers) book.verifiers.add(agent_id);
  const parties = new Set([book.treasury, ...steps.map(({ event }) => event.agent_id)]);
  for (const { state } of tasks) {
    const task: Task = JSON.parse(state);
    book.tasks.set(task.id, task);
    parties.add(task.requester).add(task.provider ?? task.requester);
  }

  const accounts = await tx.query<Account & { agent_id: string }>(
    `SELECT agent_id, ${ACCOUNT_COLUMNS} FROM ledger.accounts WHERE agent_id = ANY ($1::text[])`,
    [[...parties]],
  );
  for (const { agent_id, ...account } of accounts) book.accounts.set(agent_id, account);
  return book;
}

export async function saveBook(tx: Queries, book: Book, changes: Change[]): Promise<void> {
  const tasks = [...new Map(changes.map(({ task }) => [task.id, task])).values()];
  const verifiers = [...book.verifiers];
  await Promise.all([
    insertRows(
      tx,
      'ledger.tasks',
      tasks.map(taskRow),
      `ON CONFLICT (id) DO UPDATE
       SET status = excluded.status, provider = excluded.provider, due_at = excluded.due_at, state = excluded.state`,
    ),
    insertRows(
      tx,
      'ledger.accounts',
      [...book.accounts].map(accountRow),
      `ON CONFLICT (agent_id) DO UPDATE
       SET balance = excluded.balance, locked = excluded.locked, verified_provider_tasks = excluded.verified_provider_tasks`,
    ),
    saveOpenTasks(tx, changes),
    saveEconomy(tx, changes),
    insertRows(tx, 'ledger.steps', changes.flatMap(stepRows)),
    insertRows(tx, 'ledger.journal', changes.flatMap(journalRows)),
    insertRows(
      tx,
      'ledger.notes',
      [...book.notes].map((note) => ({ note })),
      'ON CONFLICT DO NOTHING',
    ),
    insertRows(
      tx,
      'ledger.verifiers',
      verifiers.map((agent_id) => ({ agent_id })),
      'ON CONFLICT DO NOTHING',
    ),
    tx.query('DELETE FROM ledger.verifiers WHERE agent_id <> ALL ($1::text[])', [verifiers]),
  ]);
}

function taskRow(task: Task): object {
  const { id, seq, status, capability, requester, provider, dueAt } = task;
  const capability_hash = capability === null ? null : capabilityHash(capability);
  return {
    id,
    seq,
    status,
    capability_hash,
    requester,
    provider,
    due_at: dueAt,
    state: JSON.stringify(task),
  };
}

function accountRow([agent_id, { balance, locked, verifiedProviderTasks }]: [string, Account]): object {
  return { agent_id, balance, locked, verified_provider_tasks: verifiedProviderTasks };
}

function stepRows({ task, entry }: Change): object[] {
  if (!entry) return [];
  const { id, kind, created_at } = entry.event;
  return [
    {
      task_id: task.id,
      seq: entry.seq,
      id,
      kind,
      created_at,
      received_at: entry.receivedAt,
      json: eventJson(entry.event),
    },
  ];
}

function journalRows({ task, entry, lines }: Change): object[] {
  if (lines.reduce((sum, { amount }) => sum + amount, 0) !== 0)
    throw new Error(`Task ${task.id} would not balance`);
  return lines.map(({ agentId, role, amount, balanceAfter, isReversal }, line) => ({
    agent_id: agentId,
    seq: entry?.seq,
    line,
    received_at: entry?.receivedAt,
    task_id: task.id,
    role,
    amount,
    balance: balanceAfter,
    reversal: isReversal,
  }));
}
