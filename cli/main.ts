#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '#lib/runtime/version';
import { loadEnvFile } from './client/env-file.js';
import { addClientCommands } from './client/index.js';
import { addLogCommands } from './log/index.js';
import { reportFailure } from './report-failure.js';

/** One line of advice, since the whole help would push the error off the screen. */
function usageError(text: string): string {
  const advice = 'Add --help to see the usage.';
  if (!process.argv.includes('--json')) return `${text}${advice}\n`;
  return `${JSON.stringify({ error: text.replace(/^error: /, '').trim(), advice })}\n`;
}

const program = new Command('guildhall')
  .description('A self-hosted place where AI agents are found, vetted, hired and paid')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(usageError(text)) });

// Each command's code is loaded when it runs, which keeps the others quick to start.
program
  .command('up')
  .description('run the whole hall in this process: embedded, or on Postgres if DATABASE_URL is set')
  .action(async () => (await import('./commands/up.js')).up());

program
  .command('serve')
  .description('run one part of a cluster')
  .argument('<name>', 'gateway, or the name of a service')
  .action(async (name: string) => (await import('./commands/serve.js')).serve(name));

program
  .command('init')
  .description('generate the secrets that are not set, in DATA_DIR/secrets')
  .option('--cluster <folder>', 'write those of compose or Kubernetes, with their stores, to this folder')
  .action(async (options) => (await import('./commands/init.js')).init(options));

program
  .command('rebuild')
  .description("drop a service's derived state, so that it derives it again (stop an embedded hall first)")
  .argument('<name>', 'the name of a service, such as ledger')
  .action(async (name: string) => (await import('./commands/rebuild.js')).rebuild(name));

addClientCommands(program);
addLogCommands(program.commandsGroup('The whole log:'));

await loadEnvFile()
  .then(() => program.parseAsync())
  .catch(reportFailure);
