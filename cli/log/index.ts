// The commands that work on a log as a whole. Only their declarations are loaded at start.

import type { Command } from 'commander';
import { clientCommand } from '../client/declare.js';

export function addLogCommands(program: Command): void {
  clientCommand(
    program,
    'audit',
    "check a hall's whole log, its checkpoint and every balance",
    async () => (await import('./audit.js')).audit,
  )
    .argument('[url]', 'the hall (default: as for --url)')
    .option('--operator <key>', 'the operator that the hall must have (default: the one at your last audit)');
  clientCommand(
    program,
    'export',
    'write the log as JSON Lines',
    async () => (await import('./export.js')).exportLog,
  ).argument('[file]', 'where to write it (default: stdout)');
  clientCommand(
    program,
    'import',
    'load an export, an ANP2 dump or relay, or an agennect registry (admin)',
    async () => (await import('./import.js')).importInto,
  )
    .argument('[source]', 'a file, - for stdin, or the URL of an ANP2 relay')
    .option('--registry <url>', 'copy the agents and MCP servers of this agennect-open registry')
    .option('--finish', 'give up on an interrupted import, so that the hall takes new events');
  program.commandsGroup('Commands:');
}
