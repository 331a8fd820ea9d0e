// `npm run bench -- [SECTION…]`. docs/performance.md has the method.

import { randomBytes } from 'node:crypto';
import { cpus } from 'node:os';
import { Argument, Option, program } from 'commander';
import { benchPublishing } from './publish.js';
import { benchReads } from './reads.js';
import { benchRegistry } from './registry.js';
import { reportRetrieval } from './retrieval.js';
import type { Options } from './run.js';
import { benchStream } from './stream.js';
import { mixedEvents, verifyRate } from './workload.js';

const SECTIONS: Record<string, (options: Options) => Promise<void>> = {
  publish: benchPublishing,
  reads: benchReads,
  registry: benchRegistry,
  stream: benchStream,
  retrieval: reportRetrieval,
};

program
  .name('npm run bench --')
  .addArgument(
    new Argument('[sections...]', 'what to measure; by default, all').choices(Object.keys(SECTIONS)),
  )
  .addOption(
    new Option('--mode <modes...>', 'how to run the hall').choices(['embedded', 'one-process', 'cluster']),
  )
  .option('--scale <factor>', 'multiplies the amount of data', Number, 1)
  .option('--seconds <count>', 'how long each read is timed', Number, 3)
  .option('--seed <text>', 'repeats a workload', randomBytes(4).toString('hex'))
  .option('--url <url>', 'measure this server, which gets filled with test data, in place of our own halls')
  .option('--token <token>', "that server's admin token", '')
  .parse();

const { mode, url, token, seed, scale, seconds } = program.opts();
const v = verifyRate(mixedEvents(seed, 4000));
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, seed ${seed}`);
console.log(`V = ${Math.round(v)} signature checks a second on one core`);

for (const name of program.args.length > 0 ? program.args : Object.keys(SECTIONS)) {
  console.log();
  await SECTIONS[name]?.({ seed, scale, seconds, v, modes: mode, peer: url && { url, token } });
}
