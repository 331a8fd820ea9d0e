// With 100,000 votes among 5,000 keys, times the scale: from one more vote to a score that includes it.

import { Economy } from './economy.js';
import { finishImport, importEvents } from './fill-log.js';
import { percentiles } from './load.js';
import { type Options, onEachHall, secondsFor } from './run.js';
import { signersOf } from './workload.js';

const VOTES = 100_000;
const VOTES_PER_KEY = 20;
const TRIES = 9;

export function benchTrust(options: Options): Promise<void> {
  const count = VOTES * options.scale;
  const economy = new Economy(options.seed, signersOf(options.seed, count / VOTES_PER_KEY), false);
  const votes = Array.from({ length: count }, () => economy.vote());

  return onEachHall(options, ['one-process', 'cluster'], async (target) => {
    await importEvents(target, votes);
    await finishImport(target);
    const times: number[] = [];
    while (times.length < TRIES) {
      const vote = economy.vote();
      const seconds = await secondsFor(async () => {
        await target.call('POST', '/events', vote);
        await target.fresh(`/trust/${vote.agent_id}`);
      });
      times.push(seconds * 1000);
    }
    target.say(`trust over ${count} votes`, `${percentiles(times).medianMs.toFixed(0)} ms at the median`);
  });
}
