import assert from 'node:assert/strict';
import { after, before, describe } from 'node:test';
import { openDatabase } from '#lib/runtime/database/open';
import { Lifetime } from '#lib/runtime/lifetime';
import { readSettings, type Settings } from '#lib/runtime/settings';
import type { Child } from '../../deploy/local/child.js';
import { type HallOptions, type LocalHall, type Mode, startHall } from '../../deploy/local/halls.js';
import { missingPrograms } from '../../deploy/local/stores.js';
import { Conformance } from './conformance.js';
import { copyEmptyDatabase } from './empty-database.js';

// biome-ignore lint/suspicious/noExplicitAny: tests assert on whatever JSON came back
export type Json = any;

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  body: Json;
}

/** Limits, probes and the real model are off unless a test is about them. */
const TEST_SETTINGS = {
  RATE_LIMIT_PER_AGENT: '0',
  RATE_LIMIT_PER_IP: '0',
  HEALTH_CHECK_INTERVAL: '0',
  LLM_PROVIDER: 'mock',
};

/** A running hall, as a test sees it: over HTTP, with its processes at hand. */
export class Hall {
  readonly #lifetime = new Lifetime();
  #local!: LocalHall;
  #conformance!: Conformance;

  constructor(readonly mode: Mode) {}

  async start(options: HallOptions = {}): Promise<this> {
    const env = { ...TEST_SETTINGS, ...options.env };
    const prepare = this.mode === 'embedded' ? copyEmptyDatabase : undefined;
    this.#local = await startHall(this.mode, { prepare, ...options, env }, this.#lifetime);
    const headers = { ...this.admin, connection: 'close' };
    this.#conformance = new Conformance(
      (await (await fetch(`${this.url}/openapi.json`, { headers })).json()) as Json,
    );
    return this;
  }

  stop(): Promise<void> {
    return this.#lifetime.stop();
  }

  get url(): string {
    return this.#local.url;
  }

  get urls(): string[] {
    return this.#local.urls;
  }

  get env(): LocalHall['env'] {
    return this.#local.env;
  }

  get settings(): Settings {
    return readSettings(this.env);
  }

  /** Headers that carry the bootstrap admin token. */
  get admin(): Record<string, string> {
    return { authorization: `Bearer ${this.settings.ADMIN_TOKEN}` };
  }

  /** The processes that run this part. Outside a cluster, the one that runs them all. */
  processesOf(name: string): Child[] {
    const named = (wanted: string) => this.#local.processes.filter((child) => child.name === wanted);
    return named(name).length > 0 ? named(name) : named('guildhall');
  }

  /** Stops a part, does something meanwhile, and starts it again. */
  async without<T>(name: string, meanwhile: () => Promise<T>, signal?: NodeJS.Signals): Promise<T> {
    await Promise.all(this.processesOf(name).map((child) => child.stop(signal)));
    try {
      return await meanwhile();
    } finally {
      await Promise.all(this.processesOf(name).map((child) => child.start()));
    }
  }

  /** A body that is not a string or bytes is sent as JSON. */
  async request(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<Answer> {
    const url = new URL(path, this.url);
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(url, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.startsWith('application/json');
    const answer = {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : text,
    };
    if (isJson) this.#conformance.check(method.toLowerCase(), url.pathname, answer.status, answer.body);
    return answer;
  }

  get(path: string, headers?: Record<string, string>): Promise<Answer> {
    return this.request('GET', path, undefined, headers);
  }

  post(path: string, body?: unknown, headers?: Record<string, string>): Promise<Answer> {
    return this.request('POST', path, body, headers);
  }

  /** The body of a GET that must succeed. */
  async read(path: string, headers?: Record<string, string>): Promise<Json> {
    const { status, text, body } = await this.get(path, headers);
    assert.equal(status, 200, `GET ${path}: ${text}`);
    return body;
  }

  /** The body of each page of a list, following its Link headers. */
  async pages(path: string, headers?: Record<string, string>): Promise<Json[]> {
    const bodies = [];
    for (let next: string | undefined = path; next; ) {
      const answer: Answer = await this.get(next, headers);
      assert.equal(answer.status, 200, `GET ${next}: ${answer.text}`);
      bodies.push(answer.body);
      next = /<(.+)>; rel="next"/.exec(answer.headers.get('link') ?? '')?.[1];
    }
    return bodies;
  }

  /** For what HTTP cannot do, such as moving a clock. An embedded hall is restarted around it. */
  sql(sql: string, params?: unknown[]): Promise<Json[]> {
    const query = async () => {
      const lifetime = new Lifetime();
      try {
        return await (await openDatabase(this.settings, lifetime)).query(sql, params);
      } finally {
        await lifetime.stop();
      }
    };
    return this.mode === 'embedded' ? this.without('guildhall', query) : query();
  }

  /** Sets the log's clock, which then stands still until real time reaches it. */
  async setLogTime(time: number): Promise<void> {
    await this.sql('UPDATE relay.head SET clock = $1', [time]);
  }
}

export interface SuiteOptions extends HallOptions {
  modes?: Mode[];
  skip?: string | false;
}

/** Declares a suite once for each way of running, each with a fresh hall. E2E_MODE=embedded runs only that one. */
export function onEachHall(title: string, options: SuiteOptions, declare: (hall: Hall) => void): void {
  const { modes = ['embedded', 'cluster'] } = options;
  for (const mode of modes.filter((mode) => mode === (process.env.E2E_MODE ?? mode))) {
    const skip = options.skip || (mode !== 'embedded' && missingPrograms());
    describe(`${title} (${mode})`, { skip }, () => {
      const hall = new Hall(mode);
      before(() => hall.start(options));
      after(() => hall.stop());
      declare(hall);
    });
  }
}
