// Each process's resident memory under mixed load, with 10,000 agents and 100 stream readers.

import { get } from 'node:http';
import { Directory } from './directory.js';
import { Economy } from './economy.js';
import { httpRequest, runLoad } from './load.js';
import { publishRequests } from './publish.js';
import { CONNECTIONS, megabytesOf, type Options, type OwnTarget, onEachHall } from './run.js';
import { mixedEvents, pickWith, randomFrom, signersOf } from './workload.js';

const AGENTS = 10_000;
const READERS = 100;
/** The run is cut into this many spans, and each one's greatest reading is shown. */
const SPANS = 5;

/** Gives a function that sends one round of load, and says how many requests that was. */
async function prepare(target: OwnTarget): Promise<(round: number) => Promise<number>> {
  const { url, token, options } = target;
  const signers = signersOf(options.seed);
  const economy = new Economy(options.seed, signers, true);
  const directory = new Directory(options.seed);
  const pick = pickWith(randomFrom(options.seed));
  await directory.register(target, AGENTS * options.scale);
  const ids = await directory.someIds(target);
  const some = <T>(length: number, make: () => T) => Array.from({ length }, make);

  return async (round) => {
    const tasks = some(10, () => economy.task()).flat();
    const events = [
      ...mixedEvents(`${options.seed} ${round}`, 1000, signers),
      ...some(20, () => economy.vote()),
    ];
    const reads = some(100, () => [
      `/events?authors=${pick(signers).agentId}`,
      `/task/${tasks[0]?.id}`,
      `/home?agent_id=${pick(signers).agentId}`,
      `/trust/${pick(signers).agentId}`,
      `/v1/search?q=${directory.query()}`,
      `/v1/agents/search?q=${directory.query()}`,
      `/v1/agents/${pick(ids)}`,
    ]);
    const edit = () =>
      httpRequest(url, 'PUT', `/v1/agents/${pick(ids)}`, JSON.stringify(directory.agent()), [
        `Authorization: Bearer ${token}`,
      ]);
    const requests = [
      ...publishRequests(url, events, 1),
      ...reads.flat().map((path) => httpRequest(url, 'GET', path)),
      ...some(20, edit),
    ];
    await runLoad(url, publishRequests(url, tasks, tasks.length), 1);
    await runLoad(url, requests, CONNECTIONS);
    return requests.length;
  };
}

export function benchMemory(options: Options): Promise<void> {
  return onEachHall(options, ['embedded', 'cluster'], async (target) => {
    const load = await prepare(target);
    const readers = Array.from({ length: READERS }, () =>
      get(`${target.url}/stream`, (stream) => stream.on('error', () => {}).resume()),
    );
    const watched = target.parts.map(({ name, pid }) => ({
      name,
      pid,
      peaks: new Array<number>(SPANS).fill(0),
    }));
    const start = performance.now();
    let requests = 0;
    for (let round = 0, span = 0; span < SPANS; round++) {
      requests += await load(round);
      for (const { pid, peaks } of watched) peaks[span] = Math.max(peaks[span] ?? 0, await megabytesOf(pid));
      span = Math.floor(((performance.now() - start) * SPANS) / (options.minutes * 60_000));
    }
    for (const reader of readers) reader.destroy();
    target.rate('mixed load', requests / (options.minutes * 60));
    for (const { name, peaks } of watched) target.say(`memory of ${name}`, `${peaks.join(', ')} MB`);
  });
}
