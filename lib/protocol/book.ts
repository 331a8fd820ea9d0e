import { appointmentOf } from './appointment.js';
import type { LogEntry } from './event.js';
import { Kind } from './kinds.js';
import {
  isFinal,
  openTask,
  passTime,
  type Setting,
  TASK_KINDS,
  type Task,
  takeStep,
  taskIdOf,
} from './task.js';
import { termsOf } from './terms.js';

/** The kinds that a Book reads. */
export const BOOK_KINDS = [...TASK_KINDS, Kind.appointment];

export interface Account {
  balance: number;
  locked: number;
  verifiedProviderTasks: number;
}

export const emptyAccount = (): Account => ({ balance: 0, locked: 0, verifiedProviderTasks: 0 });

export const JOURNAL_ROLES = ['requester', 'provider', 'treasury'] as const;

/** One side of a transfer. The lines of one change sum to zero. */
export interface JournalLine {
  agentId: string;
  role: (typeof JOURNAL_ROLES)[number];
  amount: number;
  balanceAfter: number;
  isReversal: boolean;
}

/** One change to one task, and the credit that it moved. */
export interface Change {
  before: Task | undefined;
  task: Task;
  /** The event that made the change; absent when time alone did. */
  entry: LogEntry | undefined;
  lines: JournalLine[];
}

export const feeOf = (amount: number): number => Math.floor(amount / 10);

export const isPaid = (task: Task | undefined): boolean => task?.outcome === 'passed';

const lockOf = (task: Task | undefined): number =>
  task && !task.outcome && !isFinal(task) ? task.amount : 0;

const standingOf = (task: Task | undefined): number =>
  task && isPaid(task) && task.vouched && task.amount > 0 && task.provider !== task.requester ? 1 : 0;

/**
 * Tasks and accounts, folded from the log in `seq` order. A replay holds everything here;
 * the ledger loads only what one page of the log touches.
 */
export class Book implements Setting {
  readonly tasks = new Map<string, Task>();
  readonly accounts = new Map<string, Account>();
  readonly verifiers = new Set<string>();
  readonly notes = new Set<string>();

  constructor(
    readonly operator: string,
    readonly treasury: string,
  ) {}

  apply(entry: LogEntry): Change[] {
    const appointment = appointmentOf(entry.event, this.operator);
    if (appointment?.role === 'verifier') {
      if (appointment.active) this.verifiers.add(appointment.agentId);
      else this.verifiers.delete(appointment.agentId);
    }
    if (entry.event.kind === Kind.request) {
      return this.#change(undefined, openTask(entry, termsOf(entry, this.verifiers, this.treasury)), entry);
    }
    const task = this.tasks.get(taskIdOf(entry.event) ?? '');
    if (!task) return [];
    const current = passTime(task, entry.receivedAt);
    return [...this.#change(task, current), ...this.#change(current, takeStep(current, entry, this), entry)];
  }

  /** Closes the tasks whose time has run out. No entry applied later may have been received before `now`. */
  passTime(now: number): Change[] {
    return [...this.tasks.values()].flatMap((task) => this.#change(task, passTime(task, now)));
  }

  #change(before: Task | undefined, task: Task, entry?: LogEntry): Change[] {
    if (task === before) return [];
    this.tasks.set(task.id, task);
    this.#account(task.requester).locked += lockOf(task) - lockOf(before);
    if (task.provider === null) return [{ before, task, entry, lines: [] }];

    this.#account(task.provider).verifiedProviderTasks += standingOf(task) - standingOf(before);
    const lines = isPaid(task) === isPaid(before) ? [] : this.#transfer(task, task.provider, isPaid(before));
    return [{ before, task, entry, lines }];
  }

  #transfer({ requester, amount }: Task, provider: string, isReversal: boolean): JournalLine[] {
    const fee = feeOf(amount);
    const sides = [
      ['requester', requester, -amount],
      ['provider', provider, amount - fee],
      ['treasury', this.treasury, fee],
    ] as const;
    return sides
      .filter(([, , share]) => share !== 0)
      .map(([role, agentId, share]) => {
        const moved = isReversal ? -share : share;
        const account = this.#account(agentId);
        account.balance += moved;
        return { agentId, role, amount: moved, balanceAfter: account.balance, isReversal };
      });
  }

  #account(agentId: string): Account {
    const account = this.accounts.get(agentId) ?? emptyAccount();
    this.accounts.set(agentId, account);
    return account;
  }
}
