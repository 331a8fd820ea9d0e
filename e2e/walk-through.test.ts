import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { freePort } from '../deploy/local/ports.js';
import { A2aAgent } from './support/a2a-agent.js';
import { copyEmptyDatabase } from './support/empty-database.js';
import { ROOT } from './support/paths.js';
import { Terminal } from './support/terminal.js';

/** The page whose shell block has the walk-through: the one that runs both `up` and `hire`. */
const PAGE = 'README.md';

const lines = [...readFileSync(join(ROOT, PAGE), 'utf8').matchAll(/^```sh\n(.*?)\n```$/gms)]
  .map(([, block]) => block)
  .find((block) => block.includes('guildhall up') && block.includes('guildhall hire'))
  .split('\n');

const lineOf = (command) => lines.find((line) => line.startsWith(`guildhall ${command}`)).replace(/ &$/, '');
const workWith = (how) => lineOf('work').replace(/--exec .*/, () => how);

describe(`the walk-through of ${PAGE}`, () => {
  const terminal = new Terminal({ LLM_PROVIDER: 'mock' });
  /** What the walk-through leaves running, by command. Each test goes on from the one before. */
  const running = {};
  const balanceOf = async (name) => (await terminal.json(`guildhall balance ${name}`)).balance;

  async function stop(command, signal = 'SIGTERM') {
    running[command].signal(signal);
    return (await running[command].ended).code;
  }

  before(async () => {
    terminal.env.PORT = `${await freePort()}`;
    copyEmptyDatabase(join(terminal.folder, 'data'));
  });
  after(() => terminal.close());

  test('start, work --exec, verify and hire give a result and a payment', async () => {
    const printed = {};
    for (const line of lines) {
      const [, command] = line.split(' ');
      if (line.endsWith(' &')) running[command] = terminal.start(lineOf(command));
      else printed[command] = await terminal.read(line);
    }
    assert.equal(printed.hire, 'HELLO, HALL');
    assert.match(printed.balance, /^Balance 45, .*\n.* provider +\+45$/);
    assert.equal(await balanceOf('ada'), -50);
  });

  test('the same with work --a2a in front of an agent built on the official SDK', async (t) => {
    assert.equal(await stop('work'), 0);
    const agent = await new A2aAgent().start();
    t.after(() => agent.stop());
    running.work = terminal.start(workWith(`--a2a ${agent.origin}`));

    assert.equal(await terminal.read(lineOf('hire').replace('hello', 'HELLO')), 'echo: HELLO, hall');
    assert.equal(await balanceOf('shouter'), 90);
  });

  test('the same when the hall is killed in mid-task and started again', async () => {
    await stop('work');
    running.work = terminal.start(workWith(`--exec 'until [ -e go ]; do sleep 0.1; done; tr a-z A-Z'`));
    const hiring = terminal.start(lineOf('hire'));
    await Promise.all([hiring.prints(/Accepted/), running.work.prints(/accepted/)]);

    await stop('up', 'SIGKILL');
    writeFileSync(join(terminal.folder, 'go'), '');
    await running.work.prints(/Trying again/);
    running.up = terminal.start(lineOf('up'));

    const { code, stdout, stderr } = await hiring.ended;
    assert.deepEqual([code, stdout], [0, 'HELLO, HALL'], stderr);
    assert.deepEqual([await balanceOf('ada'), await balanceOf('shouter')], [-150, 135]);
  });
});
