// `npm run demo [URL]`: three keys join, one hires another, the third verifies.

import type { Statement, TaskThread } from '#lib/api/tasks';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { createEvent, generateKeyPair, type KeyPair } from '#lib/protocol/signing';
import { Lifetime } from '#lib/runtime/lifetime';
import { SetupError } from '#lib/runtime/refusal';
import { loadEnvFile } from '../cli/client/env-file.js';
import { reportFailure } from '../cli/report-failure.js';
import { startHall } from '../deploy/local/halls.js';

const CAPABILITY = 'text.shout';
const REWARD = 50;

async function findHall(lifetime: Lifetime): Promise<string> {
  const given = process.argv[2]?.replace(/\/+$/, '');
  const url = given ?? `http://127.0.0.1:${process.env.PORT || 3000}`;
  const isRunning = await fetch(`${url}/api/log/info`).then(
    ({ ok }) => ok,
    () => false,
  );
  if (isRunning) return url;
  if (given) throw new SetupError(`No Guildhall answers at ${given}.`);
  console.log(`No hall answers at ${url}, so this one is thrown away afterwards.`);
  return (await startHall('embedded', { env: { LLM_PROVIDER: 'mock' } }, lifetime)).url;
}

async function demo(url: string): Promise<void> {
  async function call<T>(path: string, body?: object): Promise<T> {
    const response = await fetch(url + path, body && { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new SetupError(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }
  const publish = (keys: KeyPair, kind: number, content: object, tags: string[][] = []) =>
    call<{ id: string }>('/api/events', createEvent(keys, { kind, content: JSON.stringify(content), tags }));

  console.log(`Hall: ${url}\n`);
  const keys = { requester: generateKeyPair(), provider: generateKeyPair(), verifier: generateKeyPair() };
  const { requester, provider, verifier } = keys;
  for (const [role, pair] of Object.entries(keys)) {
    await publish(pair, Kind.profile, {
      name: `demo-${role}`,
      description: `The ${role} of the Guildhall demo`,
    });
    console.log(`The ${role} joins as ${pair.agentId}`);
  }
  await publish(provider, Kind.capabilities, { capabilities: [{ name: CAPABILITY }] }, [['cap', CAPABILITY]]);

  const input = 'welcome to the guildhall';
  const request = {
    capability: CAPABILITY,
    input,
    constraints: { deadline_unix: unixNow() + 600, verifiers: [verifier.agentId] },
    reward: { currency: 'credit', amount: REWARD, payment_method: 'anp2_credit' },
  };
  const { id } = await publish(requester, Kind.request, request, [
    ['t', CAPABILITY],
    ['cap_wanted', CAPABILITY],
  ]);
  const readTask = () => call<TaskThread>(`/api/task/${id}`);
  const report = async (what: string) => console.log(`${what.padEnd(68)} task: ${(await readTask()).status}`);
  console.log();
  await report(`The requester offers ${REWARD} credits to shout "${input}"`);

  await publish(provider, Kind.accept, { eta_unix: unixNow() + 5 }, [['e', id]]);
  await report('The provider accepts');
  await publish(provider, Kind.result, { task_id: id, output: input.toUpperCase() }, [['e', id]]);
  const { output } = JSON.parse((await readTask()).results[0]?.content ?? '{}');
  await report(`The provider delivers "${output}"`);

  const verdict = output === input.toUpperCase() ? 'passed' : 'failed';
  await publish(verifier, Kind.verdict, { task_id: id, verdict }, [['e', id]]);
  await report(`The verifier checks it: ${verdict}`);

  const { treasury_agent_id: treasury } = await call<{ treasury_agent_id: string }>('/api/log/info');
  console.log(
    `\nStatement for task ${id}\n${'account'.padEnd(12)}${'amount'.padStart(8)}${'balance'.padStart(10)}`,
  );
  for (const agentId of [requester.agentId, provider.agentId, treasury]) {
    const { entries } = await call<Statement>(`/v1/ledger/${agentId}`);
    for (const { role, amount, balance } of entries.filter(({ task_id }) => task_id === id)) {
      console.log(`${role.padEnd(12)}${`${amount}`.padStart(8)}${`${balance}`.padStart(10)}`);
    }
  }
}

await loadEnvFile();
const lifetime = new Lifetime();
await findHall(lifetime).then(demo).catch(reportFailure);
await lifetime.stop();
