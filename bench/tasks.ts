// 4,000 tasks, times the scale, from request to payment: four events each, one a request.

import assert from 'node:assert/strict';
import type { Credit } from '#lib/api/tasks';
import { feeOf } from '#lib/protocol/book';
import { Economy, REWARD } from './economy.js';
import { runLoad } from './load.js';
import { publishRequests } from './publish.js';
import { CONNECTIONS, type Options, onEachHall, secondsFor } from './run.js';
import { signersOf } from './workload.js';

const TASKS = 4000;
const WAVE_TASKS = 500;

export function benchTasks(options: Options): Promise<void> {
  const economy = new Economy(options.seed, signersOf(options.seed), true);
  const tasks = Array.from({ length: TASKS * options.scale }, () => economy.task());

  return onEachHall(options, ['embedded', 'one-process', 'cluster'], async (target) => {
    const { treasury_agent_id } = await target.call<{ treasury_agent_id: string }>('GET', '/log/info');
    // A step must be stored before its task's next one is sent, so a wave of tasks takes each step together.
    const rounds: Buffer[][] = [];
    for (let start = 0; start < tasks.length; start += WAVE_TASKS) {
      const wave = tasks.slice(start, start + WAVE_TASKS);
      for (const step of [0, 1, 2, 3])
        rounds.push(
          publishRequests(
            target.url,
            wave.flatMap((steps) => steps[step] ?? []),
            1,
          ),
        );
    }
    const seconds = await secondsFor(async () => {
      for (const requests of rounds) await runLoad(target.url, requests, CONNECTIONS);
      const { balance } = await target.fresh<Credit>(`/agents/${treasury_agent_id}/credit`);
      assert.equal(balance, tasks.length * feeOf(REWARD));
    });
    target.rate('tasks, from request to payment', tasks.length / seconds, `${tasks.length} tasks`);
  });
}
