// Reads of the log and the ledger, and then what an operator does with a hall of that size.

import { timeDashboard } from './dashboard.js';
import { type FilledLog, fillLog } from './fill-log.js';
import { type Options, onEachHall, onPeer, type Target } from './run.js';
import { timeAudit, timeRebuild, timeRestart } from './upkeep.js';
import { pickWith, randomFrom, TOPICS } from './workload.js';

const PATHS = 5000;

/** The routes that the peer is timed on too. */
const COMPARED = [
  '/events',
  '/events?kinds=KINDS',
  '/events?authors=KEY',
  '/events?t=TOPIC',
  '/events?p=KEY',
  '/events?since=TIME',
  '/events?until=TIME',
  '/task/TASK',
  '/trust/KEY',
  '/agents/KEY/credit',
  '/home?agent_id=KEY',
];

const OTHERS = [
  '/events?after_seq=SEQ',
  '/events/EVENT',
  '/events/EVENT/flags',
  '/history/KEY',
  '/citations/EVENT',
  '/api/agents?limit=100',
  '/agents?limit=100',
  '/agents/KEY',
  '/agents/KEY/health',
  '/agents/KEY/trust_received',
  '/trust_graph?limit=100',
  '/welcome?key=KEY',
  '/funding/KEY',
  '/dms/KEY',
  '/subscriptions/KEY',
  '/copresence/KEY',
  '/neighbors/KEY',
  '/recommendations/KEY',
  '/onboarding/KEY',
  '/capabilities',
  '/capabilities/search?q=skill',
  '/rooms',
  '/beacons',
  '/relays',
  '/checkpoints',
  '/rollbacks',
  '/branches',
  '/schemas',
  '/phase',
  '/stats',
  '/health',
  '/v1/tasks?status=pending',
  '/v1/ledger?limit=100',
  '/v1/ledger/KEY',
  '/v1/economy',
  '/log/checkpoint',
  '/log/receipt/EVENT',
];

/** Each word in capitals is drawn afresh for each request. */
async function timeRoutes(target: Target, log: FilledLog, routes: string[]): Promise<void> {
  const random = randomFrom(`${target.options.seed} reads`);
  const pick = pickWith(random);
  const below = (count: number) => Math.floor(random() * count);
  const [first, last] = log.times;
  const draws: Record<string, () => string | number> = {
    KINDS: () => pick([1, 2, 5, 22, '1,5', 50]),
    KEY: () => pick(log.keys),
    TOPIC: () => `topic-${below(TOPICS)}`,
    TIME: () => first + 1 + below(last - first - 1),
    TASK: () => pick(log.taskIds),
    EVENT: () => pick(log.eventIds),
    SEQ: () => below(log.size),
  };
  for (const route of routes) {
    const path = () => route.replace(/[A-Z]+/g, (word) => `${draws[word]?.()}`);
    await target.timeReads(route, Array.from({ length: PATHS }, path));
  }
}

export async function benchReads(options: Options): Promise<void> {
  await onPeer(options, 'relay', async (target) => timeRoutes(target, await fillLog(target), COMPARED));
  await onEachHall(options, ['one-process', 'cluster'], async (target) => {
    const log = await fillLog(target);
    await target.fresh('/v1/search?q=skill');
    await timeRoutes(target, log, [...COMPARED, ...OTHERS]);
    await timeDashboard(target, log);
    await timeAudit(target, log);
    await timeRebuild(target, log);
    await timeRestart(target);
  });
}
