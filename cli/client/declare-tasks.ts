import { type Command, Option } from 'commander';
import { clientCommand, repeated, timeOption, whole } from './declare.js';

const OUTCOME_HELP = `
Progress goes to stderr, and a result that passed to stdout.
Exit codes: 0 passed, 1 error, 2 no answer from the hall, 3 failed or disputed,
4 timed out or cancelled, 5 stopped before the outcome was final.`;

const WORK_HELP = `
The command reads the task's input on stdin and prints the result. If it exits
with anything but 0, nothing is delivered.

Example: guildhall work text.shout --exec 'tr a-z A-Z'`;

const VERIFY_HELP = `
The command reads {task_id, capability, input, output, requester, provider, reward}
as JSON on stdin. It prints passed, failed or disputed, with an optional score
from 0 to 1, and then any reasons, one a line. If it exits with anything but 0,
no verdict is given.

Example: guildhall verify text.shout --exec 'python3 judge.py'`;

const provisional = () =>
  new Option('--provisional', 'return at the first outcome, which the panel has an hour to overturn');

const serving = (command: Command): Command =>
  command
    .argument('<capability>', 'the kind of task, such as text.shout')
    .option('--concurrency <count>', 'how many tasks at once', whole, 1)
    .addOption(timeOption('--timeout <time>', 'the limit for one task', '5m'))
    .option('--open', 'also take part in tasks that anyone may judge');

export function addTaskCommands(program: Command): void {
  const hiring = () => import('./commands/hire.js');
  const working = () => import('./commands/work.js');

  clientCommand(
    program,
    'hire',
    'post a task and print its verified result',
    async () => (await hiring()).hire,
  )
    .argument('<capability>', 'the kind of task, such as text.shout')
    .argument('<input>', 'the text to work on, or - to read it from stdin')
    .requiredOption('--reward <credits>', 'what you pay if the result passes', whole)
    .option('--verifier <key>', 'who judges (repeatable; default: the appointed verifiers)', repeated)
    .option('--quorum <count>', 'how many verifiers must agree', whole, 1)
    .option('--provider <key>', 'who may take it (repeatable; default: anyone)', repeated)
    .addOption(timeOption('--deadline <time>', 'the time to take it and deliver', '10m'))
    .option('--json-input', 'send the input as JSON, not as text')
    .option('--open', 'go ahead even if anyone may judge, the provider included')
    .addOption(provisional())
    .addHelpText('after', OUTCOME_HELP);

  clientCommand(program, 'wait', 'follow a task that is already posted', async () => (await hiring()).wait)
    .argument('<task>', 'the id that `hire` printed')
    .addOption(provisional())
    .addHelpText('after', OUTCOME_HELP);

  serving(clientCommand(program, 'work', 'take paid tasks', async () => (await working()).work))
    .addOption(new Option('--exec <command>', 'run this shell command for each task').conflicts('a2a'))
    .option('--a2a <url>', 'or send each task to this A2A agent')
    .addOption(new Option('--json-output', "deliver the command's output as JSON").conflicts('a2a'))
    .option('--min-reward <credits>', 'skip tasks that offer less', whole, 1)
    .option('--from <key>', 'work only for this requester (repeatable)', repeated)
    .option('--description <text>', 'describe the capability, for search')
    .addHelpText('after', WORK_HELP);

  serving(clientCommand(program, 'verify', 'judge results', async () => (await working()).verify))
    .requiredOption('--exec <command>', 'run this shell command for each result')
    .addHelpText('after', VERIFY_HELP);
}
