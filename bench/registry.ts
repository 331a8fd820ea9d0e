// The registry and search with 10,000 agents, times the scale, and the mock embedder at width 384.

import { Directory } from './directory.js';
import { timeProxy } from './proxy.js';
import { type Options, OwnTarget, onEachHall, onPeer, type Target } from './run.js';
import { pickWith, randomFrom } from './workload.js';

const AGENTS = 10_000;
const PATHS = 2000;
/** More than a run sends, so that no query comes twice. */
const QUERIES = 50_000;

async function measure(target: Target): Promise<void> {
  const { seed, scale } = target.options;
  const directory = new Directory(seed);
  const pick = pickWith(randomFrom(seed));
  target.report('register', await directory.register(target, AGENTS * scale));

  const ids = await directory.someIds(target);
  const time = (work: string, length: number, path: (index: number) => string) =>
    target.timeReads(
      work,
      Array.from({ length }, (_, index) => path(index)),
    );
  await time('list', 10, (index) => `/v1/agents?page=${index + 1}`);
  await time('metrics', 1, () => '/v1/metrics');
  await time('get', PATHS, () => `/v1/agents/${pick(ids)}`);
  await time('card', PATHS, () => `/agents/${pick(ids)}/.well-known/agent.json`);
  await time('/agents/search', QUERIES, () => `/v1/agents/search?q=${directory.query()}`);
  if (!(target instanceof OwnTarget)) return;
  await time('/v1/search', QUERIES, () => `/v1/search?q=${directory.query()}`);
  await timeProxy(target, directory.agent());
}

export async function benchRegistry(options: Options): Promise<void> {
  await onPeer(options, 'registry', measure);
  await onEachHall(options, ['one-process', 'cluster'], measure);
}
