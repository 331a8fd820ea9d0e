import assert from 'node:assert/strict';
import { execa } from 'execa';
import { Lifetime } from '#lib/runtime/lifetime';
import { CLI } from '../deploy/local/halls.js';
import { scratchFolder } from '../deploy/local/stores.js';
import type { FilledLog } from './fill-log.js';
import { megabytesOf, type OwnTarget, secondsFor, until } from './run.js';

const BALANCES = '/v1/ledger?limit=1000';

export async function timeAudit(target: OwnTarget, { size }: FilledLog): Promise<void> {
  const lifetime = new Lifetime();
  const env = { GUILDHALL_HOME: scratchFolder(lifetime) };
  const audit = execa(process.execPath, [CLI, 'audit', target.url, '--json'], { env });
  const timing = secondsFor(() => audit).finally(() => lifetime.stop());
  let peak = 0;
  await until(async () => {
    const megabytes = await megabytesOf(audit.pid);
    peak = Math.max(peak, megabytes);
    return megabytes === 0;
  }, 500);
  assert.equal(JSON.parse((await audit).stdout).entries, size);
  target.rate('audit, in events', size / (await timing), `at most ${peak} MB`);
}

/** From the command until the ledger gives its old answers. An embedded hall would have to be stopped. */
export async function timeRebuild(target: OwnTarget, { size }: FilledLog): Promise<void> {
  if (target.name === 'embedded') return;
  const before = await target.fresh(BALANCES);
  const seconds = await secondsFor(async () => {
    await execa(process.execPath, [CLI, 'rebuild', 'ledger'], { env: target.hall.env });
    assert.deepEqual(await target.fresh(BALANCES), before);
  });
  target.rate('ledger rebuild, in events', size / seconds, `${seconds.toFixed(1)} s`);
}

/** Postgres and NATS keep running. */
export async function timeRestart(target: OwnTarget): Promise<void> {
  await Promise.all(target.parts.map((part) => part.stop()));
  const serving = await secondsFor(async () => {
    await Promise.all(target.parts.map((part) => part.start()));
    await target.fresh(BALANCES);
  });
  const searching = await secondsFor(() => target.fresh('/v1/search?q=skill'));
  target.say('warm start', `${serving.toFixed(1)} s, and ${searching.toFixed(1)} s more for search`);
}
