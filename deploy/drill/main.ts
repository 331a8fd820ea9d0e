// `npm run drill [-- --short]`: breaks a throw-away cluster under load, and checks that nothing was lost.

import { parseArgs } from 'node:util';
import { Lifetime } from '#lib/runtime/lifetime';
import { reportFailure } from '../../cli/report-failure.js';
import { startHall } from '../local/halls.js';
import { DRILL_HALL, FULL, runDrill, SHORT } from './drill.js';

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { short: { type: 'boolean' }, logs: { type: 'boolean' } } });
  const lifetime = new Lifetime();
  process.once('SIGINT', () => lifetime.stop().then(() => process.exit(130)));
  try {
    console.log('Starting Postgres, NATS and two replicas of each part…');
    const echo = values.logs ? (_name: string, text: string) => process.stdout.write(text) : undefined;
    const hall = await startHall('cluster', { ...DRILL_HALL, echo }, lifetime);
    await runDrill(hall, values.short ? SHORT : FULL, console.log);
    console.log('The drill passed.');
  } finally {
    await lifetime.stop();
  }
}

await main().catch(reportFailure);
