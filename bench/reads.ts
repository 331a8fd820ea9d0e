// Reads of a log with 100,000 events, 2,000 tasks and 5,000 votes, times the scale. Then an audit of it.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { BatchResults } from '#lib/api/events';
import { type SignedEvent, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { mine, requiresPow } from '#lib/protocol/pow';
import { Lifetime } from '#lib/runtime/lifetime';
import { CLI } from '../deploy/local/halls.js';
import { scratchFolder } from '../deploy/local/stores.js';
import { runLoad } from './load.js';
import { publishRequests } from './publish.js';
import { type Options, onEachTarget, type Target } from './run.js';
import { mixedEvents, pickWith, randomFrom, type Signer, signersOf, TOPICS } from './workload.js';

const ROUNDS_PER_SCALE = 20;
const EVENTS_PER_ROUND = 5000;
const TASKS_PER_ROUND = 100;
const VOTES_PER_ROUND = 250;
const CAPABILITIES = 20;
const PATHS = 500;

/** Fills the log, and returns its task ids. Our halls take it as an import, which needs no mining. */
async function fill(target: Target, signers: Signer[], rounds: number): Promise<string[]> {
  const random = randomFrom(`${target.options.seed} tasks`);
  const pick = pickWith(random);
  const capability = () => `skill.${Math.floor(random() * CAPABILITIES)}`;
  function sign(by: Signer, kind: number, content: object, tags: string[][]): SignedEvent {
    const event = {
      agent_id: by.agentId,
      created_at: unixNow(),
      kind,
      tags,
      content: JSON.stringify({ ...content, n: random() }),
    };
    return by.sign(target.isPeer && requiresPow(kind) ? mine(event) : event);
  }

  /** Four in five tasks settle, and the rest stay open. */
  function task(): SignedEvent[] {
    const [wanted, provider] = [capability(), pick(signers)];
    const reward = { amount: 10, payment_method: 'anp2_credit' };
    const request = sign(pick(signers), Kind.request, { capability: wanted, reward }, [['t', wanted]]);
    const step = (by: Signer, kind: number) =>
      sign(by, kind, { task_id: request.id, verdict: 'passed' }, [['e', request.id]]);
    return random() < 0.2
      ? [request]
      : [
          request,
          step(provider, Kind.accept),
          step(provider, Kind.result),
          step(pick(signers), Kind.verdict),
        ];
  }

  const taskIds: string[] = [];
  for (let round = 0; round < rounds; round++) {
    const events = [
      ...(round === 0
        ? signers.map((by) => sign(by, Kind.capabilities, { capabilities: [{ id: capability() }] }, []))
        : []),
      ...Array.from({ length: TASKS_PER_ROUND }, task).flat(),
      ...Array.from({ length: VOTES_PER_ROUND }, () =>
        sign(pick(signers), Kind.vote, { score: random() }, [['p', pick(signers).agentId]]),
      ),
    ];
    taskIds.push(...events.filter(({ kind }) => kind === Kind.request).map(({ id }) => id));
    events.push(...mixedEvents(`${target.options.seed} ${round}`, EVENTS_PER_ROUND - events.length, signers));
    await store(target, events);
  }
  if (!target.isPeer) await target.call('POST', '/v1/admin/import/finish');
  return taskIds;
}

async function store(target: Target, events: SignedEvent[]): Promise<void> {
  if (target.isPeer) return void (await runLoad(target.url, publishRequests(target.url, events, 1), 1));
  for (let start = 0; start < events.length; start += 1000) {
    const { results } = await target.call<BatchResults>(
      'POST',
      '/v1/admin/import/events',
      events.slice(start, start + 1000),
    );
    const refused = results.find(({ accepted }) => !accepted);
    if (refused) throw new Error(`An event was refused: ${refused.detail}`);
  }
}

async function timeAudit(target: Target): Promise<void> {
  const lifetime = new Lifetime();
  const env = { GUILDHALL_HOME: scratchFolder(lifetime) };
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'audit', target.url, '--json'], {
    env,
  }).finally(() => lifetime.stop());
  const { entries } = JSON.parse(stdout);
  const perSecond = (entries * 1000) / (performance.now() - start);
  target.say(
    `audit of ${entries} events`,
    `${`${perSecond.toFixed(0)}/s`.padStart(9)}  ${(perSecond / target.options.v).toFixed(3)} V`,
  );
}

export function benchReads(options: Options): Promise<void> {
  const signers = signersOf(options.seed);
  const random = randomFrom(`${options.seed} reads`);
  const pick = pickWith(random);
  const key = () => pick(signers).agentId;

  return onEachTarget(options, ['one-process', 'cluster'], async (target) => {
    const startedAt = unixNow();
    const taskIds = await fill(target, signers, Math.ceil(ROUNDS_PER_SCALE * options.scale));
    const span = unixNow() - startedAt;
    const routes: Record<string, () => string> = {
      '/events': () => '/events',
      '/events?kinds': () => `/events?kinds=${pick([1, 2, 5, 22, '1,5', 50])}`,
      '/events?authors': () => `/events?authors=${key()}`,
      '/events?t': () => `/events?t=topic-${Math.floor(random() * TOPICS)}`,
      '/events?p': () => `/events?p=${key()}&limit=20`,
      '/events?until': () => `/events?until=${startedAt + 1 + Math.floor(random() * span)}`,
      '/task': () => `/task/${pick(taskIds)}`,
      '/trust': () => `/trust/${key()}`,
      '/credit': () => `/agents/${key()}/credit`,
      '/home': () => `/home?agent_id=${key()}`,
    };
    for (const [name, path] of Object.entries(routes))
      await target.timeReads(`GET ${name}`, Array.from({ length: PATHS }, path));
    if (!target.isPeer) await timeAudit(target);
  });
}
