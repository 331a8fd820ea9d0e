// The registry and search with 10,000 agents, times the scale, and the mock embedder at width 384.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpRequest, runLoad } from './load.js';
import { type Options, onEachTarget, type Target } from './run.js';
import { pickWith, randomFrom } from './workload.js';

const AGENTS = 10_000;
const VOCABULARY = 3000;
const PATHS = 2000;
const QUERIES = 50_000;

export function benchRegistry(options: Options): Promise<void> {
  const random = randomFrom(`${options.seed} registry`);
  const pick = pickWith(random);
  const vocabulary = Array.from({ length: VOCABULARY }, () =>
    Math.floor(random() * 26 ** 6)
      .toString(26)
      .replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit))),
  );
  // Some words are far more common than others, as in prose.
  const words = (count: number) =>
    Array.from({ length: count }, () => vocabulary[Math.floor(random() ** 3 * VOCABULARY)]).join(' ');
  const newAgent = () => ({
    name: words(2),
    provider: words(1),
    description: words(8 + Math.floor(random() * 30)),
    capabilities: [words(1), words(2)],
  });

  return onEachTarget(options, ['one-process', 'cluster'], async (target) => {
    const headers = [`Authorization: Bearer ${target.token}`];
    const requests = Array.from({ length: AGENTS * options.scale }, () =>
      httpRequest(target.url, 'POST', '/v1/agents', JSON.stringify(newAgent()), headers),
    );
    target.report('register', await runLoad(target.url, requests, 64));

    const ids: string[] = [];
    for (let page = 1; page <= requests.length / 100; page += 5) {
      const { agents } = await target.call<{ agents: { id: string }[] }>(
        'GET',
        `/v1/agents?limit=100&page=${page}`,
      );
      ids.push(...agents.map(({ id }) => id));
    }
    while (!target.isPeer && (await target.call<{ mode: string }>('GET', '/v1/search?q=x')).mode !== 'hybrid')
      await sleep(200);

    const some = (count: number, path: () => string) => Array.from({ length: count }, path);
    const query = () => encodeURIComponent(words(2 + Math.floor(random() * 4)));
    await target.timeReads(
      'list',
      some(PATHS, () => `/v1/agents?page=${1 + Math.floor(random() * 10)}`),
    );
    await target.timeReads('metrics', ['/v1/metrics']);
    await target.timeReads(
      'get',
      some(PATHS, () => `/v1/agents/${pick(ids)}`),
    );
    await target.timeReads(
      'card',
      some(PATHS, () => `/agents/${pick(ids)}/.well-known/agent.json`),
    );
    await target.timeReads(
      '/agents/search',
      some(QUERIES, () => `/v1/agents/search?q=${query()}`),
    );
    if (target.isPeer) return;
    await target.timeReads(
      '/v1/search',
      some(QUERIES, () => `/v1/search?q=${query()}`),
    );
    await timeProxy(target, newAgent());
  });
}

async function timeProxy(target: Target, fields: object): Promise<void> {
  const reply = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    result: { kind: 'task', id: 't', status: { state: 'completed' } },
  });
  const agent = createServer((req, res) =>
    req.resume().on('end', () => res.setHeader('Content-Type', 'application/json').end(reply)),
  );
  await once(agent.listen(0, '127.0.0.1'), 'listening');
  const agentUrl = `http://127.0.0.1:${(agent.address() as AddressInfo).port}`;
  const { id } = await target.call<{ id: string }>('POST', '/v1/agents', {
    ...fields,
    endpoint_url: agentUrl,
    proxy_enabled: true,
  });

  const body = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'message/send',
    params: { message: { role: 'user', parts: [] } },
  });
  const median = async (url: string, path: string) =>
    (await runLoad(url, [httpRequest(url, 'POST', path, body)], 1, target.options.seconds)).medianMs;
  const direct = await median(agentUrl, '/');
  for (const route of ['a2a', 'tasks']) {
    target.say(
      `proxy /${route}, over a direct call`,
      `${((await median(target.url, `/agents/${id}/${route}`)) - direct).toFixed(2)} ms at the median`,
    );
  }
  agent.closeAllConnections();
  agent.close();
}
