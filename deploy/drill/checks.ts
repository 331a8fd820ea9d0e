// What must hold after a drill. Each check throws if it does not, and otherwise says what it covered.

import assert from 'node:assert/strict';
import { Book } from '#lib/protocol/book';
import type { SignedEvent } from '#lib/protocol/event';
import type { Balancer } from './balancer.js';
import type { Load } from './load.js';

type Logged = SignedEvent & { seq: number; received_at: number };

export interface Evidence {
  hall: Balancer;
  load: Load;
  log: Logged[];
  streams: string[][];
  webhooks: string[];
}

export async function readLog(hall: Balancer): Promise<Logged[]> {
  const log: Logged[] = [];
  for (;;) {
    const page = await hall.insist<Logged[]>(`/events?after_seq=${log.at(-1)?.seq ?? 0}&limit=1000`);
    if (page.length === 0) return log;
    log.push(...page);
  }
}

function assertHoldsAll(held: string[], wanted: string[], what: string): void {
  assert.ok(wanted.length > 0, `the drill made no ${what}`);
  const have = new Set(held);
  const missing = wanted.filter((item) => !have.has(item));
  assert.ok(
    missing.length === 0,
    `${missing.length} of ${wanted.length} ${what} are missing, such as ${missing[0]}`,
  );
}

async function noWriteIsLost({ hall, load, log }: Evidence): Promise<string> {
  const ids = log.map(({ id }) => id);
  assertHoldsAll(ids, load.events, 'events');
  assert.equal(new Set(ids).size, log.length, 'an event is in the log twice');
  assert.equal(log.at(-1)?.seq, log.length, 'the log has a gap');
  for (const { id, word } of load.agents)
    assert.equal((await hall.insist<{ name: string }>(`/v1/agents/${id}`)).name, word);
  return `no acknowledged write is lost (${load.events.length} events, ${load.agents.length} registrations)`;
}

async function balancesEqualReplay({ hall, load, log }: Evidence): Promise<string> {
  const info = await hall.insist<{ operator_agent_id: string; treasury_agent_id: string }>('/log/info');
  const book = new Book(info.operator_agent_id, info.treasury_agent_id);
  for (const event of log) book.apply({ seq: event.seq, receivedAt: event.received_at, event });
  const paid = [...book.tasks.values()].filter(({ outcome }) => outcome === 'passed').map(({ id }) => id);
  assertHoldsAll(paid, load.settledTasks, 'payments');
  for (const [id, expected] of book.accounts) {
    const { balance, locked } = await hall.insist<typeof expected>(`/agents/${id}/credit`);
    assert.deepEqual([balance, locked], [expected.balance, expected.locked], `the account of ${id} differs`);
  }
  return `balances equal a replay (${book.accounts.size} accounts, ${paid.length} tasks)`;
}

async function searchHoldsAll({ hall, load }: Evidence): Promise<string> {
  const entries = [...load.agents, ...load.profiles];
  for (const { id, word } of entries) {
    const { results } = await hall.insist<{ results: { id: string }[] }>(`/v1/search?q=${word}`);
    assert.ok(
      results.some((result) => result.id === id),
      `search does not find ${id}`,
    );
  }
  return `search holds every entry (${entries.length})`;
}

async function webhooksArrived({ load, webhooks }: Evidence): Promise<string> {
  const owed = [
    ...load.agents.map(({ id }) => `agent.create ${id}`),
    ...load.settledTasks.map((id) => `task.settled ${id}`),
  ];
  assertHoldsAll(webhooks, owed, 'webhooks');
  return `every webhook arrived (${owed.length}, with ${webhooks.length - new Set(webhooks).size} repeats)`;
}

async function streamsAreWhole({ log, streams }: Evidence): Promise<string> {
  const ids = log.map(({ id }) => id);
  for (const seen of streams)
    assert.ok(seen.join() === ids.join(), `a reader's ${seen.length} events are not the log's ${ids.length}`);
  return `${streams.length} stream readers saw each of ${ids.length} events once, in order`;
}

export const CHECKS = [noWriteIsLost, balancesEqualReplay, searchHoldsAll, webhooksArrived, streamsAreWhole];
