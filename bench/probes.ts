// `node dist/bench/probes.js`: two health-checkers watch a fleet on loopback, a tenth of it hanging, with
// the default settings. It takes a little over one interval, and fails if an agent was missed or probed twice.

import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gapsOf, MockFleet } from '../e2e/support/fleet.js';
import { Hall } from '../e2e/support/hall.js';

const { values } = parseArgs({ options: { agents: { type: 'string', default: '10000' } } });
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const greatest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers: number[]): number => numbers.reduce((a, b) => Math.min(a, b), Infinity);

const fleet = await new MockFleet(Number(values.agents)).start();
const hall = new Hall('cluster');
try {
  await hall.start({ replicas: { 'health-checker': 2 }, env: { HEALTH_CHECK_INTERVAL: undefined } });
  const intervalMs = hall.settings.HEALTH_CHECK_INTERVAL;
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, ${fleet.size} agents, interval ${seconds(intervalMs)}`,
  );

  // Registered while nothing probes, so the whole fleet comes due at once.
  const startedAt = await hall.without('health-checker', () => fleet.register(hall).then(Date.now));
  await sleep(startedAt + intervalMs - Date.now());
  const pages = await hall.pages('/v1/health?state=down', { connection: 'close' });
  const down = pages.flatMap(({ agents }) => agents).length;
  const [prompt, hanging] = [fleet.probeTimes('prompt'), fleet.probeTimes('hanging')];
  const lastOf = (agents: number[][], probe: number) =>
    greatest(agents.map((times) => times[probe] ?? Infinity));
  const sweepMs = lastOf([...prompt, ...hanging], 0) - startedAt;
  console.log(
    `probed in the first interval: ${prompt.length + hanging.length}, the last after ${seconds(sweepMs)}`,
  );
  console.log(
    `confirmed down: ${down} of ${hanging.length} hanging, the last third probe after ${seconds(lastOf(hanging, 2) - startedAt)}`,
  );

  await sleep(Math.min(sweepMs, intervalMs) + 10_000);
  const again = fleet.probeTimes('prompt').filter((times) => times.length > 1);
  const gaps = again.flatMap(gapsOf);
  const twice = gaps.filter((gap) => gap < 0.9 * intervalMs).length + fleet.overlaps;
  console.log(
    `prompt agents probed again: ${again.length}, ${seconds(least(gaps))} to ${seconds(greatest(gaps))} later`,
  );
  console.log(`probed twice: ${twice}; most first probes hanging at once: ${fleet.peakFirstProbes}`);

  const isComplete = prompt.length + hanging.length === fleet.size && again.length === prompt.length;
  if (!isComplete || down !== hanging.length || twice > 0) process.exitCode = 1;
} finally {
  await hall.stop();
  await fleet.stop();
}
