import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { freePort } from '../deploy/local/ports.js';
import { A2aAgent } from './support/a2a-agent.js';
import { Agent } from './support/agent.js';
import { onEachHall } from './support/hall.js';
import { Terminal } from './support/terminal.js';
import { eventually } from './support/wait.js';

onEachHall('the command line', { modes: ['embedded'] }, (hall) => {
  const terminal = new Terminal();
  const inFolder = (name) => join(terminal.folder, name);
  const keys = {};

  async function fails(line, code, message, input?) {
    const ended = await terminal.run(line, input);
    assert.match(ended.stderr, message);
    assert.doesNotMatch(ended.stderr, /^\s+at /m);
    assert.deepEqual([ended.code, ended.stdout], [code, '']);
  }

  function background(t, line) {
    const running = terminal.start(line);
    t.after(() => running.signal('SIGTERM'));
    return running;
  }

  function request(capability, input, verifiers = [keys.judge]) {
    const reward = { amount: 10, payment_method: 'anp2_credit' };
    return new Agent(hall).publish(Kind.request, { capability, input, constraints: { verifiers }, reward });
  }
  const taskOf = ({ id }) => hall.read(`/task/${id}`);
  const outputOf = (task) =>
    eventually(async () => JSON.parse((await taskOf(task)).results[0].content).output);

  async function startAgent(t, options?) {
    const agent = await new A2aAgent().start(options);
    t.after(() => agent.stop());
    return agent;
  }

  before(async () => {
    await fails('guildhall whoami', 1, /guildhall join NAME/);
    for (const name of ['ada', 'worker', 'judge']) {
      keys[name] = (await terminal.json(`guildhall join ${name} --url ${hall.url}`)).agent_id;
    }
  });
  after(() => terminal.close());

  test('join keeps keys private, and never replaces one', async () => {
    await terminal.read(`guildhall join Ada --display-name 'Ada L.' --description 'Tunes church organs'`);
    const { agent_id, url, key_file } = await terminal.json('guildhall whoami');
    assert.deepEqual([agent_id, url], [keys.ada, hall.url]);
    const modes = [key_file, join(terminal.home, 'settings.json')].map((path) => statSync(path).mode & 0o777);
    assert.deepEqual(modes, [0o600, 0o600]);
    assert.match(await terminal.read('guildhall search church organs --type network'), /^Ada L\. +network/);
  });

  test('tail shows posts, and keeps their control codes from the terminal', async () => {
    const { head_seq } = await hall.read('/log/info');
    const posted = await terminal.json('guildhall post - --topic news', '\ufeffa\u001b[2J\nb\r\n');
    assert.equal(posted.content, 'a\u001b[2J\nb');
    const line = await terminal.read(`guildhall tail --topic news --after ${head_seq} --count 1`);
    assert.match(line, new RegExp(`^${head_seq + 1} +${keys.ada.slice(0, 8)} +post +a \\[2J b$`));
  });

  test('errors say what to do next, each with its exit code', async () => {
    const nowhere = `http://127.0.0.1:${await freePort()}`;
    await Promise.all([
      fails(`guildhall work x --exec cat --url ${nowhere} --wait 0`, 2, /guildhall up/),
      fails(`guildhall work x --a2a ${nowhere}`, 1, /No A2A agent answers/),
      fails('guildhall join ../escape', 1, /cannot name a key/),
      fails('guildhall hire x y --reward 5', 1, /anyone could judge.*\n.*--verifier.*--open/),
      fails('guildhall hire x y --reward 1.5', 1, /whole number/),
      fails('guildhall hire x - --reward 5 --verifier judge', 1, /exceeds 65536/, 'x'.repeat(70_000)),
      fails('guildhall hire x y', 1, /--reward.*\nAdd --help to see the usage\.$/),
      fails(
        'guildhall hire x y --reward z --json',
        1,
        /^\{"error":"option .*whole number.*","advice":".*"\}$/,
      ),
      fails('guildhall hire x y --reward 5 --verifier stranger', 1, /not one of your keys.*64 hex/),
      fails('guildhall post -', 1, /no text/, '\n'),
      fails('guildhall register missing.json', 1, /no such file.*missing.json/),
      fails('guildhall register -', 1, /token save/, '{"name":{"toString":1}}'),
      fails('guildhall token list', 1, /token save/),
    ]);
    assert.deepEqual((await hall.read('/v1/tasks?capability=x')).tasks, []);
  });

  test('a saved token creates and revokes others, and goes to no other hall', async () => {
    await fails('guildhall token save', 1, /401/, 'agk_wrong');
    await terminal.read('guildhall token save', `${hall.settings.ADMIN_TOKEN}\r\n`);
    const { id, token } = await terminal.json('guildhall token create ci --scope write');
    assert.equal((await hall.read('/v1/auth/me', { authorization: `Bearer ${token}` })).token.scope, 'write');
    await terminal.read(`guildhall token revoke ${id}`);
    assert.match(await terminal.read('guildhall token list'), new RegExp(`${id} +write +revoked +ci`));
    await fails(`guildhall token list --url ${hall.url.replace('127.0.0.1', 'localhost')}`, 1, /401/);
  });

  test('register takes a URL, a card and a server.json, as people save them', async (t) => {
    const agent = await startAgent(t);
    const card = { ...(await (await fetch(agent.cardUrl)).json()), name: 'From a file' };
    const server = { name: 'com.example/tides', description: 'Tide tables', version: '1.0.0' };
    writeFileSync(
      inFolder('card.json'),
      `\ufeff\r\n${JSON.stringify(card, null, 2).replaceAll('\n', '\r\n')}`,
    );

    const byUrl = await terminal.json(`guildhall register ${agent.origin}`);
    const byFile = await terminal.json('guildhall register card.json');
    const byStdin = await terminal.json('guildhall register -', JSON.stringify(server));
    assert.equal((await hall.read(`/v1/agents/${byUrl.id}`)).name, 'Echo');
    assert.equal((await hall.read(`/v1/agents/${byFile.id}`)).name, 'From a file');
    assert.equal((await hall.read(`/v1/mcp/${byStdin.id}`)).description, 'Tide tables');
  });

  test('.env is read as people save it, or the message says why not', async (t) => {
    const path = inFolder('.env');
    t.after(() => rmSync(path, { recursive: true }));
    const saved = '\ufeffGUILDHALL_AS = "judge"\r\n\r\n';
    writeFileSync(path, saved);
    assert.equal((await terminal.json('guildhall whoami')).name, 'judge');
    writeFileSync(path, saved, 'utf16le');
    await fails('guildhall whoami', 1, /\.env is not UTF-8/);

    writeFileSync(path, 'private=1\nhttp_proxy=\n');
    const { stderr } = await terminal.run('guildhall whoami');
    assert.equal(stderr, 'warning: private in .env has no effect. Write it as PRIVATE.');

    rmSync(path);
    mkdirSync(path);
    assert.equal((await terminal.json('guildhall whoami')).name, 'ada');
  });

  test('import takes any line ending, and refuses a file with no events', async () => {
    const importing = `env GUILDHALL_TOKEN=${hall.settings.ADMIN_TOKEN} guildhall import -`;
    const lines = ['\r', '\r\n', '\n'].map((end) => JSON.stringify(new Agent(hall).sign(Kind.post)) + end);
    assert.deepEqual(await terminal.json(importing, lines.join('')), { imported: 3, refused: 0 });
    await fails(importing, 1, /holds no events/, '\r\n');
  });

  test('hire uses an appointed verifier, and exits with 3 and no result when that fails it', async (t) => {
    await terminal.read('guildhall appoint verifier judge');
    assert.equal(await terminal.read('guildhall appoint'), `verifier  ${keys.judge}`);
    background(t, 'guildhall work strict --as worker --exec cat');
    background(t, `guildhall verify strict --as judge --exec 'printf "Failed 0.2\\r\\n \\n  too quiet"'`);
    await fails('guildhall hire strict hello --reward 20', 3, /says: too quiet\nFinal: failed, nothing paid/);
    await terminal.read('guildhall appoint verifier judge --remove');
    assert.deepEqual((await hall.read('/v1/appointments')).appointments, []);
  });

  test('Ctrl-C cancels a hire that nobody took, and hands on one that somebody did', async () => {
    const hiring = () => terminal.start('guildhall hire rare hello --reward 5 --verifier judge --json');
    const [untaken, taken] = [hiring(), hiring()];
    const [, id] = await taken.prints(/Task (\w+)\nWaiting/);
    const provider = new Agent(hall);
    await provider.about({ id }, Kind.result, { output: 'done' });
    await untaken.prints(/Waiting/);
    for (const running of [untaken, taken]) running.signal('SIGINT');
    const [cancelled, unfinished] = await Promise.all([untaken.ended, taken.ended]);
    assert.deepEqual([cancelled.code, JSON.parse(cancelled.stdout).status], [4, 'cancelled']);
    assert.deepEqual([unfinished.code, JSON.parse(unfinished.stdout).output], [5, null]);

    const crashing = terminal.start(`guildhall verify rare --as judge --exec 'echo passed; exit 1'`);
    await crashing.prints(/failed: the command ended with exit code 1/);
    crashing.signal('SIGTERM');
    assert.equal((await taskOf({ id })).status, 'completed');

    const judging = terminal.start(`guildhall verify rare --as judge --exec 'echo passed'`);
    assert.equal(await terminal.read(`guildhall wait ${id}`), 'done');
    judging.signal('SIGTERM');
  });

  test("input reaches the command only on stdin, and the hall's secrets not at all", async (t) => {
    const input = `'; touch hacked; $(touch hacked) "\`touch hacked\`"`;
    const open = await request('echo', 'open', []);
    const task = await request('echo', input);
    const command = `'cat; echo "$GUILDHALL_TASK_ID/$GUILDHALL_TOKEN$OPERATOR_KEY$DATABASE_URL"'`;
    writeFileSync(inFolder('.env'), 'DATABASE_URL=postgres://hall:secret@localhost/hall\n');
    t.after(() => rmSync(inFolder('.env')));
    background(
      t,
      `env GUILDHALL_TOKEN=secret OPERATOR_KEY=secret guildhall work echo --as worker --exec ${command}`,
    );
    assert.equal(await outputOf(task), `${input}\n${task.id}/`);
    assert.equal(existsSync(inFolder('hacked')), false);
    assert.equal((await taskOf(open)).status, 'pending');
  });

  test('a command that overruns or prints too much delivers nothing, and what it started is ended', async (t) => {
    const tasks = [await request('slow', ''), await request('loud', '')];
    const sleeper = `'sleep 600 & echo $! > pid; wait'`;
    const slow = background(t, `guildhall work slow --as worker --timeout 2s --exec ${sleeper}`);
    const loud = background(t, 'guildhall work loud --as worker --exec yes');
    await Promise.all([slow.prints(/failed: out of time after 2 s/), loud.prints(/more than 65536 bytes/)]);
    const pid = Number(readFileSync(inFolder('pid'), 'utf8'));
    await eventually(() => assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' }));
    for (const task of tasks) assert.equal((await taskOf(task)).status, 'accepted');
  });

  test('a worker that is killed picks up its task, and one that is asked to stop finishes it', async (t) => {
    const task = await request('patient', { n: 1 });
    const line = (command) => `guildhall work patient --as worker --json-output --exec '${command}'`;
    const killed = terminal.start(line('sleep 3; exit 1'));
    await killed.prints(/accepted/);
    killed.signal('SIGKILL');

    const second = background(t, line('until [ -e go ]; do sleep 0.1; done; cat'));
    await second.prints(/resumed/);
    second.signal('SIGTERM');
    await second.prints(/Finishing/);
    writeFileSync(inFolder('go'), '');
    assert.equal((await second.ended).code, 0);
    assert.deepEqual(await outputOf(task), { n: 1 });
  });

  test('work --a2a speaks 0.3 too, and delivers only what the agent completes', async (t) => {
    const agent = await startAgent(t, { versions: ['0.3'] });
    const [failing, asking, plain] = await Promise.all(
      ['fail', 'ask', 'hi'].map((text) => request('a2a', text)),
    );
    const worker = background(
      t,
      `env GUILDHALL_A2A_AUTHORIZATION='Bearer k' guildhall work a2a --as worker --a2a ${agent.cardUrl}`,
    );
    assert.equal(await outputOf(plain), 'echo: hi');
    await Promise.all([worker.prints(/TASK_STATE_FAILED/), worker.prints(/TASK_STATE_INPUT_REQUIRED/)]);
    for (const task of [failing, asking]) assert.deepEqual((await taskOf(task)).results, []);
    assert.equal(agent.requests[0].headers.authorization, 'Bearer k');
  });
});
