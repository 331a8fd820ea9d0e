import { Lifetime } from '#lib/runtime/lifetime';
import { readSettings, required } from '#lib/runtime/settings';
import { type Mode, startHall } from '../deploy/local/halls.js';
import { httpRequest, type LoadResult, runLoad } from './load.js';

const CONNECTIONS = 64;
const WARM_UP_SECONDS = 1;

const SETTINGS = {
  RATE_LIMIT_PER_AGENT: '0',
  RATE_LIMIT_PER_IP: '0',
  HEALTH_CHECK_INTERVAL: '0',
  LLM_PROVIDER: 'mock',
};

export interface Options {
  seed: string;
  /** Multiplies the size of the stored data. */
  scale: number;
  seconds: number;
  modes: Mode[] | undefined;
  /** Another server to measure, in place of our own halls. */
  peer: { url: string; token: string } | undefined;
  /** One core's signature checks a second. */
  v: number;
}

/** A server under test. */
export class Target {
  constructor(
    readonly name: string,
    readonly url: string,
    readonly token: string,
    readonly options: Options,
  ) {}

  get isPeer(): boolean {
    return this.options.peer !== undefined;
  }

  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return (await response.json()) as T;
  }

  /** Times GETs of these paths, round and round. A slow peer gets one connection, so that its run ends. */
  async timeReads(work: string, paths: string[]): Promise<void> {
    const requests = paths.map((path) => httpRequest(this.url, 'GET', path));
    const { perSecond } = await runLoad(this.url, requests, 1, WARM_UP_SECONDS / 2);
    const connections = perSecond < 50 ? 1 : CONNECTIONS;
    await runLoad(this.url, requests, connections, WARM_UP_SECONDS / 2);
    this.report(work, await runLoad(this.url, requests, connections, this.options.seconds));
  }

  report(work: string, { perSecond, medianMs, p99Ms }: LoadResult): void {
    const rate = `${perSecond.toFixed(perSecond < 100 ? 1 : 0)}/s`.padStart(9);
    this.say(
      work,
      `${rate}  ${(perSecond / this.options.v).toFixed(3)} V  median ${medianMs.toFixed(1)} ms, p99 ${p99Ms.toFixed(1)} ms`,
    );
  }

  say(work: string, figures: string): void {
    console.log(`${this.name.padEnd(12)} ${work.padEnd(40)} ${figures}`);
  }
}

/** Runs `measure` on the peer, or on a fresh hall in each mode. */
export async function onEachTarget(
  options: Options,
  usualModes: Mode[],
  measure: (target: Target) => Promise<void>,
): Promise<void> {
  const { peer, modes = usualModes } = options;
  if (peer) return measure(new Target('peer', peer.url, peer.token, options));
  for (const mode of modes) {
    const lifetime = new Lifetime();
    try {
      const hall = await startHall(mode, { env: SETTINGS }, lifetime);
      await measure(new Target(mode, hall.url, required(readSettings(hall.env), 'ADMIN_TOKEN'), options));
    } finally {
      await lifetime.stop();
    }
  }
}
