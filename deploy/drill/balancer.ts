import { setTimeout as sleep } from 'node:timers/promises';
import type { Lifetime } from '#lib/runtime/lifetime';
import { messageOf } from '#lib/runtime/refusal';
import { readSettings } from '#lib/runtime/settings';
import { type LocalHall, opsUrl } from '../local/halls.js';

const PROBE_MS = 100;
const RETRY_MS = 200;
const REQUEST_LIMIT_MS = 40_000;
/** Longer than any outage of a drill. */
const GIVE_UP_MS = 180_000;

/** Stands where a load balancer would: it probes each gateway's readiness, and sends to those that pass. */
export class Balancer {
  answered = 0;
  /** Every attempt that failed, even if a later one succeeded. */
  readonly failures: string[] = [];
  readonly #headers: Record<string, string>;
  readonly #urls: string[];
  #ready: string[];
  #turn = 0;

  constructor({ urls, env, processes }: LocalHall, lifetime: Lifetime) {
    this.#headers = { authorization: `Bearer ${readSettings(env).ADMIN_TOKEN}` };
    this.#urls = this.#ready = urls;
    const gateways = processes.filter(({ name }) => name === 'gateway');
    lifetime.every(PROBE_MS, 'probing the gateways', async () => {
      const passes = await Promise.all(gateways.map((child) => isReady(opsUrl(child))));
      this.#ready = urls.filter((_, index) => passes[index]);
    });
  }

  pick(): string {
    const urls = this.#ready.length > 0 ? this.#ready : this.#urls;
    return urls[this.#turn++ % urls.length] ?? '';
  }

  /** Tries until the hall says yes, as a client does. `body` is asked for afresh each time. */
  async insist<Reply>(path: string, body?: () => unknown): Promise<Reply> {
    for (const giveUpAt = Date.now() + GIVE_UP_MS; ; await sleep(RETRY_MS)) {
      try {
        const reply = await this.#send(path, body?.());
        this.answered++;
        return reply as Reply;
      } catch (error) {
        const failure = `${path}: ${messageOf((error as Error).cause ?? error)}`;
        this.failures.push(failure);
        if (/HTTP (?!503)/.test(failure))
          throw new Error(`Only 503 is a right answer to an outage. ${failure}`);
        if (Date.now() > giveUpAt) throw new Error(`The hall did not recover. ${failure}`);
      }
    }
  }

  async #send(path: string, body: unknown): Promise<unknown> {
    const response = await fetch(this.pick() + path, {
      method: body === undefined ? 'GET' : 'POST',
      body: JSON.stringify(body),
      headers: this.#headers,
      signal: AbortSignal.timeout(REQUEST_LIMIT_MS),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status} ${text}`);
    return JSON.parse(text);
  }
}

const isReady = (url: string): Promise<boolean> =>
  fetch(`${url}/readyz`, { method: 'HEAD' }).then(
    ({ ok }) => ok,
    () => false,
  );
