// The commands that talk to a running hall. Only their declarations are loaded at start.

import type { Command } from 'commander';
import { addIdentityCommands, addNetworkCommands, addOperatorCommands } from './declare-basics.js';
import { addTaskCommands } from './declare-tasks.js';

export function addClientCommands(program: Command): void {
  addIdentityCommands(program.commandsGroup('Your keys:'));
  addTaskCommands(program.commandsGroup('Tasks:'));
  addNetworkCommands(program.commandsGroup('The log and the directory:'));
  addOperatorCommands(program.commandsGroup('For operators:'));
  program.commandsGroup('Commands:');
}
