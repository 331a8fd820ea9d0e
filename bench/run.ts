import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { Lifetime } from '#lib/runtime/lifetime';
import { readSettings, required } from '#lib/runtime/settings';
import { type Environment, type LocalHall, type Mode, startHall } from '../deploy/local/halls.js';
import { httpRequest, type LoadResult, runLoad } from './load.js';
import { record } from './results.js';

export const CONNECTIONS = 64;
const WARM_UP_SECONDS = 1;
/** A server that takes this long over one request would hardly answer 64 before the run ends. */
const SLOW_MS = 20;
const SLOW_CONNECTIONS = 4;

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
  minutes: number;
  modes: Mode[] | undefined;
  /** The URLs of other servers, to measure beside our own halls. */
  peers: { relay?: string; registry?: string };
  /** The other registry's admin token. */
  token: string;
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

  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    return (await this.#fetch(method, path, body)).json() as T;
  }

  /** The first answer that is not marked as stale. */
  async fresh<T>(path: string): Promise<T> {
    for (;;) {
      const response = await this.#fetch('GET', path);
      const body = await response.json();
      if (!response.headers.has('x-guildhall-stale')) return body as T;
    }
  }

  /** Times GETs of these paths, round and round. */
  async timeReads(work: string, paths: string[]): Promise<void> {
    const requests = paths.map((path) => httpRequest(this.url, 'GET', path));
    // From the other end, so that the timed run does not begin with what has just been asked.
    const warmUp = requests.toReversed();
    const { medianMs } = await runLoad(this.url, warmUp, 1, WARM_UP_SECONDS / 4);
    const connections = medianMs > SLOW_MS ? SLOW_CONNECTIONS : CONNECTIONS;
    await runLoad(this.url, warmUp, connections, WARM_UP_SECONDS);
    this.report(work, await runLoad(this.url, requests, connections, this.options.seconds));
  }

  report(work: string, { perSecond, medianMs, p99Ms }: LoadResult): void {
    this.rate(work, perSecond, `median ${medianMs.toFixed(1)} ms, p99 ${p99Ms.toFixed(1)} ms`);
  }

  rate(work: string, perSecond: number, remark = ''): void {
    const { scale, v } = this.options;
    record({ work, target: this.name, scale, perSecond, text: `${(perSecond / v).toFixed(3)} V  ${remark}` });
  }

  say(work: string, text: string): void {
    record({ work, target: this.name, scale: this.options.scale, text });
  }

  async #fetch(method: string, path: string, body?: unknown): Promise<Response> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response;
  }
}

/** A hall that the benchmark started. */
export class OwnTarget extends Target {
  constructor(
    mode: Mode,
    readonly hall: LocalHall,
    options: Options,
  ) {
    super(mode, hall.url, required(readSettings(hall.env), 'ADMIN_TOKEN'), options);
  }

  /** Its processes, without Postgres and NATS. */
  get parts() {
    return this.hall.processes.filter(({ name }) => name !== 'postgres' && name !== 'nats');
  }
}

/** Runs `measure` on a fresh hall in each mode. */
export async function onEachHall(
  options: Options,
  usualModes: Mode[],
  measure: (target: OwnTarget) => Promise<void>,
  env: Environment = {},
): Promise<void> {
  for (const mode of options.modes ?? usualModes) {
    const lifetime = new Lifetime();
    try {
      const hall = await startHall(mode, { env: { ...SETTINGS, ...env } }, lifetime);
      await measure(new OwnTarget(mode, hall, options));
    } finally {
      await lifetime.stop();
    }
  }
}

/** Runs `measure` on the other server of this kind, if one was named. */
export async function onPeer(
  options: Options,
  kind: keyof Options['peers'],
  measure: (target: Target) => Promise<void>,
): Promise<void> {
  const url = options.peers[kind];
  if (url) await measure(new Target('peer', url, options.token, options));
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export async function until(isDone: () => boolean | Promise<boolean>, pauseMs = 10): Promise<void> {
  while (!(await isDone())) await sleep(pauseMs);
}

/** A process's resident memory, or 0 once it has ended. */
export async function megabytesOf(pid: number | undefined): Promise<number> {
  const { stdout } = await execa('ps', ['-o', 'rss=', '-p', `${pid}`], { reject: false });
  return Math.round((Number(stdout) * 1024) / 1e6);
}
