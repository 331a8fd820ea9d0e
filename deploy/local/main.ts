// `npm run cluster`: every part as its own process, on throw-away Postgres and NATS.

import { readSettings } from '#lib/runtime/settings';
import { loadEnvFile } from '../../cli/client/env-file.js';
import { reportFailure } from '../../cli/report-failure.js';
import { runProcess } from '../../cli/run-process.js';
import { startHall } from './halls.js';

await loadEnvFile();

async function main(): Promise<void> {
  const settings = readSettings();
  await runProcess('cluster', { ...settings, OPS_PORT: undefined }, async (lifetime) => {
    const env = { ...process.env, PORT: `${settings.PORT}`, LOG_PRETTY: '0' };
    const hall = await startHall(
      'cluster',
      { env, hasOpsPorts: true, echo: (_name, text) => process.stdout.write(text) },
      lifetime,
    );
    console.log(
      `Guildhall is running at ${hall.url} as a cluster of ${hall.processes.map(({ name }) => name).join(', ')}.`,
    );
    console.log(
      `Its secrets are in ${hall.env.DATA_DIR}/secrets. They and its data are deleted when it stops.`,
    );
  });
}

await main().catch(reportFailure);
