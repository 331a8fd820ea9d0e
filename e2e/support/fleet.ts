// What the health and webhook tests share with the probe benchmark.

import assert from 'node:assert/strict';
import type { Hall } from './hall.js';
import { MockServer } from './mock-server.js';

const REQUESTS_AT_ONCE = 32;

/** Registers an agent, as the admin unless `headers` says otherwise, and gives its id. */
export async function register(hall: Hall, fields: object = {}, headers = hall.admin): Promise<string> {
  const agent = { name: 'Watched', provider: 'Tests', description: 'An agent that the hall watches over.' };
  const { status, text, body } = await hall.post('/v1/agents', { ...agent, ...fields }, headers);
  assert.equal(status, 201, text);
  return body.id;
}

export async function registerMany(
  hall: Hall,
  count: number,
  fieldsOf: (index: number) => object = () => ({}),
): Promise<string[]> {
  const ids: string[] = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < count; index = next++)
      ids[index] = await register(hall, { name: `Watched ${index}`, ...fieldsOf(index) });
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, work));
  return ids;
}

/** Many agents on one server. Every tenth accepts a request and never answers. */
export class MockFleet extends MockServer {
  /** The most first probes of hanging agents that were open at once. */
  peakFirstProbes = 0;
  /** Probes that arrived while another of the same agent was open. */
  overlaps = 0;

  constructor(readonly size: number) {
    super();
    const seen = new Set<string>();
    const open = new Set<string>();
    let firstProbes = 0;
    this.behaviour = (res, { path }) => {
      if (path.startsWith('/prompt/')) return res.end();
      if (open.has(path)) this.overlaps++;
      const first = Number(!seen.has(path));
      seen.add(path);
      open.add(path);
      firstProbes += first;
      this.peakFirstProbes = Math.max(this.peakFirstProbes, firstProbes);
      return res.on('close', () => {
        open.delete(path);
        firstProbes -= first;
      });
    };
  }

  register(hall: Hall): Promise<string[]> {
    return registerMany(hall, this.size, (index) => ({
      endpoint_url: `${this.url}/${index % 10 === 0 ? 'hanging' : 'prompt'}/${index}`,
    }));
  }

  /** When each agent of this kind was probed. One that never was is left out. */
  probeTimes(kind: 'prompt' | 'hanging'): number[][] {
    const times = new Map<string, number[]>();
    for (const { path, at } of this.received)
      if (path.startsWith(`/${kind}/`)) times.set(path, [...(times.get(path) ?? []), at]);
    return [...times.values()];
  }
}

export const gapsOf = (times: number[]): number[] =>
  times.slice(1).map((at, index) => at - (times[index] ?? at));
