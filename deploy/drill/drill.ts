import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lifetime } from '#lib/runtime/lifetime';
import { SERVICE_NAMES } from '#lib/runtime/service';
import { eventually } from '../../e2e/support/wait.js';
import type { Child } from '../local/child.js';
import type { HallOptions, LocalHall } from '../local/halls.js';
import { Balancer } from './balancer.js';
import { CHECKS, readLog } from './checks.js';
import { followStream, receiveWebhooks } from './listeners.js';
import { Load } from './load.js';

const PARTS = ['gateway' as const, ...SERVICE_NAMES];
/** Time for callers to redial a replica that is back, before the next one goes. */
const REDIAL_MS = 400;
/** Deliveries that a killed replica held wait for their leases to end. */
const SETTLE_LIMIT_MS = 90_000;

export const DRILL_HALL = {
  replicas: Object.fromEntries(PARTS.map((name) => [name, 2])),
  hasOpsPorts: true,
  env: { RATE_LIMIT_PER_AGENT: '0', RATE_LIMIT_PER_IP: '0', LLM_PROVIDER: 'mock', STOP_DELAY_MS: '500' },
} satisfies HallOptions;

/** The parts that lose every replica at once, in turn, and for how many seconds. */
export type Outages = Record<string, number>;

export const SHORT: Outages = { nats: 1, postgres: 1 };

export const FULL: Outages = {
  ...Object.fromEntries(PARTS.map((name) => [name, 2])),
  relay: 60,
  nats: 60,
  postgres: 60,
};

/** Breaks a hall that was started with DRILL_HALL under load, and throws unless it comes through whole. */
export async function runDrill(
  local: LocalHall,
  outages: Outages,
  say: (line: string) => void,
): Promise<void> {
  const lifetime = new Lifetime();
  try {
    const hall = new Balancer(local, lifetime);
    const webhooks = await receiveWebhooks(hall, lifetime);
    const streams = [followStream(hall, lifetime), followStream(hall, lifetime)];
    const load = new Load(hall);
    lifetime.onStop(() => load.stop());
    const replicasOf = (part: string) => local.processes.filter(({ name }) => name === part);

    /** Returns the requests that failed from the start of the harm until every client is served again. */
    async function stage(title: string, harm: () => Promise<void>): Promise<string[]> {
      const [answered, failed] = [hall.answered, hall.failures.length];
      await harm();
      await load.steady();
      const failures = hall.failures.slice(failed);
      say(
        `${title}: ${hall.answered - answered} requests answered, ${failures.length} failed and were sent again`,
      );
      return failures;
    }

    await load.steady();
    for (const name of PARTS) await stage(`one ${name} killed`, () => crash(replicasOf(name).slice(0, 1), 0));
    for (const [name, seconds] of Object.entries(outages))
      await stage(`${name} down for ${seconds} s`, () => crash(replicasOf(name), seconds));
    const failures = await stage('rolling restart', async () => {
      await Promise.all(PARTS.map((name) => roll(replicasOf(name))));
    });
    assert.deepEqual(failures, [], 'the rolling restart failed requests');

    await load.stop();
    const evidence = { hall, load, streams, webhooks, log: await readLog(hall) };
    for (const check of CHECKS) say(`ok: ${await eventually(() => check(evidence), SETTLE_LIMIT_MS)}`);
  } finally {
    await lifetime.stop();
  }
}

async function crash(children: Child[], seconds: number): Promise<void> {
  // SIGQUIT ends all of Postgres's processes without a checkpoint, where SIGKILL would end only the first.
  await Promise.all(children.map((child) => child.stop(child.name === 'postgres' ? 'SIGQUIT' : 'SIGKILL')));
  await sleep(seconds * 1000);
  await Promise.all(children.map((child) => child.start()));
}

/** Every part rolls at once, each a replica at a time, as after `kubectl apply` with a new image. */
async function roll(replicas: Child[]): Promise<void> {
  for (const child of replicas) {
    assert.equal(await child.stop(), 0, `${child.name} did not stop cleanly`);
    await child.start();
    await sleep(REDIAL_MS);
  }
}
