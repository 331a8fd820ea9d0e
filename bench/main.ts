// `npm run bench -- [SECTION…]`. docs/performance.md has the method.

import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Argument, Option, program } from 'commander';
import { chart } from './chart.js';
import { benchClients } from './clients.js';
import { benchMemory } from './memory.js';
import { benchModel } from './model.js';
import { benchPublishing } from './publish.js';
import { benchReads } from './reads.js';
import { benchRegistry } from './registry.js';
import { reportRetrieval } from './retrieval.js';
import type { Options } from './run.js';
import { benchStream } from './stream.js';
import { benchTasks } from './tasks.js';
import { benchTracing } from './tracing.js';
import { benchTrust } from './trust.js';
import { benchWebhooks } from './webhooks.js';
import { mixedEvents, verifyRate } from './workload.js';

const SECTIONS: Record<string, (options: Options) => Promise<void>> = {
  publish: benchPublishing,
  reads: benchReads,
  registry: benchRegistry,
  stream: benchStream,
  tasks: benchTasks,
  trust: benchTrust,
  webhooks: benchWebhooks,
  tracing: benchTracing,
  clients: benchClients,
  retrieval: reportRetrieval,
  model: benchModel,
  memory: benchMemory,
};

program
  .name('npm run bench --')
  .addArgument(
    new Argument('[sections...]', 'what to measure; by default, all').choices(Object.keys(SECTIONS)),
  )
  .addOption(
    new Option('--mode <modes...>', 'how to run the hall').choices(['embedded', 'one-process', 'cluster']),
  )
  .option('--scale <factors...>', 'multiplies the amount of data; each factor is a pass', ['1'])
  .option('--seconds <count>', 'how long each read is timed', Number, 3)
  .option('--minutes <count>', 'how long memory is watched', Number, 10)
  .option('--seed <text>', 'repeats a workload', randomBytes(4).toString('hex'))
  .option('--relay <url>', 'also measure this ANP2 relay, which gets filled with test data')
  .option('--registry <url>', 'also measure this agennect registry, which does too')
  .option('--token <token>', "that registry's admin token", '')
  .option('--chart <file>', 'draw the ratios to those two as SVG')
  .parse();

const {
  mode,
  relay,
  registry,
  token,
  seed,
  scale: scales,
  seconds,
  minutes,
  chart: chartFile,
} = program.opts();
const v = verifyRate(mixedEvents(seed, 4000));
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, seed ${seed}`);
console.log(`V = ${Math.round(v)} signature checks a second on one core`);

for (const name of program.args.length > 0 ? program.args : Object.keys(SECTIONS)) {
  for (const [pass, scale] of (scales as string[]).map(Number).entries()) {
    console.log(`\n${name}, scale ${scale}`);
    // A peer keeps what it was given, so it takes part in one pass only.
    const peers = pass === 0 ? { relay, registry } : {};
    await SECTIONS[name]?.({ seed, scale, seconds, minutes, v, modes: mode, peers, token });
  }
}
if (chartFile) writeFileSync(chartFile, chart());
