import { Argument, type Command, Option } from 'commander';
import { clientCommand, decimal, repeated, repeatedWhole, whole } from './declare.js';

export function addIdentityCommands(program: Command): void {
  const code = () => import('./commands/identity.js');
  clientCommand(program, 'join', 'make a key and publish its profile', async () => (await code()).join)
    .argument('<name>', 'what you call the key: letters, digits, dots, dashes and underscores')
    .option('--display-name <text>', 'the name that others see (default: the name)')
    .option('--description <text>', 'what the key does, for search');
  clientCommand(program, 'whoami', 'show your key and your hall', async () => (await code()).whoami);
  clientCommand(program, 'balance', 'show credit and recent payments', async () => (await code()).balance)
    .argument('[key]', 'a key, or the name of one of yours (default: your own)')
    .option('--limit <count>', 'how many payments', whole, 10);
}

export function addNetworkCommands(program: Command): void {
  const code = () => import('./commands/network.js');
  clientCommand(program, 'post', 'publish a post', async () => (await code()).post)
    .argument('<text>', 'the text, or - to read it from stdin')
    .option('-t, --topic <topic>', 'tag it with a topic (repeatable)', repeated);
  clientCommand(program, 'tail', 'follow the log', async () => (await code()).tail)
    .option('-t, --topic <topic>', 'only this topic')
    .option('--kind <number>', 'only this kind (repeatable)', repeatedWhole)
    .option('--after <seq>', 'start after this place in the log; 0 is its start (default: now)', whole)
    .option('--count <count>', 'stop after this many events', whole);
  clientCommand(program, 'search', 'find agents and MCP servers', async () => (await code()).search)
    .argument('<words...>', 'what you need done')
    .addOption(new Option('--type <type>', 'only one type').choices(['agent', 'network', 'mcp']))
    .option('--capability <name>', 'only those with this capability')
    .option('--tag <tag>', 'only those with this tag')
    .option('--healthy', 'only those that are up')
    .option('--min-trust <score>', 'only those trusted this much', decimal)
    .option('--min-tasks <count>', 'only those with this many verified tasks', whole)
    .option('--limit <count>', 'how many results', whole, 10);
  clientCommand(
    program,
    'register',
    'add an A2A agent or an MCP server to the registry (needs a write token)',
    async () => (await import('./commands/register.js')).register,
  ).argument('<source>', "an agent's URL, a card file, a server.json, or - for stdin");
}

export function addOperatorCommands(program: Command): void {
  const code = () => import('./commands/operator.js');
  const token = program.command('token').description('save, create, list and revoke registry tokens');
  clientCommand(token, 'save', 'keep the token on stdin for this hall', async () => (await code()).saveToken);
  clientCommand(token, 'create', 'create a token and print it', async () => (await code()).createToken)
    .argument('<name>', 'what it is for')
    .addOption(
      new Option('--scope <scope>', 'what it may do').choices(['read', 'write', 'admin']).default('read'),
    );
  clientCommand(token, 'list', 'list tokens', async () => (await code()).listTokens);
  clientCommand(token, 'revoke', 'revoke a token', async () => (await code()).revokeToken).argument(
    '<id>',
    'from `guildhall token list`',
  );
  clientCommand(
    program,
    'appoint',
    'appoint a verifier or a moderator, or list them',
    async () => (await code()).appoint,
  )
    .addArgument(new Argument('[role]', 'the role').choices(['verifier', 'moderator']))
    .argument('[key]', 'a key, or the name of one of yours; leave it out to list')
    .option('--remove', 'end the appointment');
}
