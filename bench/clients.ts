// Proof of work in both SDKs, and the start of the command line.

import { join } from 'node:path';
import { execa } from 'execa';
import { Kind } from '#lib/protocol/kinds';
import { MIN_POW_BITS, mine } from '#lib/protocol/pow';
import { CLI } from '../deploy/local/halls.js';
import { ROOT } from '../e2e/support/paths.js';
import { venvProgram, withoutPython } from '../e2e/support/python.js';
import { percentiles } from './load.js';
import { record } from './results.js';
import { type Options, secondsFor } from './run.js';

const CONTENT_BYTES = [200, 60_000];
const STARTS = 15;

/** Each gives the nonces that it tries in a second. */
const MINERS: Record<string, (bytes: number, seconds: number) => Promise<number>> = {
  async typescript(bytes, seconds) {
    const event = { agent_id: '0'.repeat(64), kind: Kind.request, tags: [], content: 'x'.repeat(bytes) };
    const start = performance.now();
    let tries = 0;
    while (performance.now() - start < seconds * 1000)
      tries += Number(mine({ ...event, created_at: tries }).tags.at(-1)?.[1]) + 1;
    return (tries * 1000) / (performance.now() - start);
  },
  async python(bytes, seconds) {
    const args = [join(ROOT, 'bench', 'mine.py'), `${bytes}`, `${seconds}`];
    const env = { PYTHONPATH: join(ROOT, 'sdk', 'python', 'src') };
    return Number((await execa(venvProgram('python'), args, { env })).stdout);
  },
};

export async function benchClients({ scale, seconds }: Options): Promise<void> {
  const say = (target: string, work: string, ms: number) =>
    record({ target, work, scale, text: `${ms.toFixed(1)} ms` });

  for (const [sdk, nonceRate] of Object.entries(MINERS)) {
    if (sdk === 'python' && withoutPython) {
      console.log(`Python is skipped: ${withoutPython}`);
      continue;
    }
    for (const bytes of CONTENT_BYTES)
      say(
        sdk,
        `mean proof of work, ${bytes} bytes`,
        (2 ** MIN_POW_BITS * 1000) / (await nonceRate(bytes, seconds)),
      );
  }

  const commands = { 'node alone': ['--eval', ''], 'guildhall --help': [CLI, '--help'] };
  for (const [name, args] of Object.entries(commands)) {
    const times: number[] = [];
    while (times.length < STARTS) times.push(1000 * (await secondsFor(() => execa(process.execPath, args))));
    say('cli', `median start, ${name}`, percentiles(times).medianMs);
  }
}
