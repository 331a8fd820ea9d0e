// `npm run bench`. docs/performance.md has the method.

import { randomBytes } from 'node:crypto';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Lifetime } from '#lib/runtime/lifetime';
import { type Mode, startHall } from '../deploy/local/halls.js';
import { timePublishing } from './publish.js';
import { mixedEvents, verifyRate } from './workload.js';

const { values } = parseArgs({
  options: {
    mode: { type: 'string', multiple: true, default: ['embedded', 'one-process', 'cluster'] },
    events: { type: 'string', default: '60000' },
    seed: { type: 'string', default: randomBytes(4).toString('hex') },
  },
});

const singles = mixedEvents(`${values.seed} singles`, Number(values.events));
const batched = mixedEvents(`${values.seed} batches`, Number(values.events));
const v = verifyRate(singles);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, seed ${values.seed}`);
console.log(`V = ${Math.round(v)} signature checks a second on one core\n`);

const WORKS = [
  { name: 'publish, one a request, 64 connections', events: singles, connections: 64, batchSize: 1 },
  { name: 'publish, batches of 100, 8 connections', events: batched, connections: 8, batchSize: 100 },
];

for (const mode of values.mode as Mode[]) {
  const lifetime = new Lifetime();
  try {
    const { url } = await startHall(
      mode,
      { env: { RATE_LIMIT_PER_AGENT: '0', RATE_LIMIT_PER_IP: '0' } },
      lifetime,
    );
    for (const work of WORKS) {
      const { perSecond, medianMs, p99Ms } = await timePublishing(url, work.events, work);
      const rate = `${Math.round(perSecond)}/s`.padStart(8);
      const latency = `median ${medianMs.toFixed(1)} ms, p99 ${p99Ms.toFixed(1)} ms`;
      console.log(`${mode.padEnd(12)} ${work.name}  ${rate}  ${(perSecond / v).toFixed(2)} V  ${latency}`);
    }
  } finally {
    await lifetime.stop();
  }
}
