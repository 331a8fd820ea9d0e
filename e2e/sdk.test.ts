import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { build } from 'esbuild';
import { execa } from 'execa';
import { AgennectReporter, Guildhall, generateKeyPair, ProofError } from '../sdk/typescript/src/index.js';
import { BadLink } from './support/bad-link.js';
import { launchBrowser, withoutBrowser } from './support/browser.js';
import { onEachHall } from './support/hall.js';
import { ROOT } from './support/paths.js';
import { venvProgram, withoutPython } from './support/python.js';

const require = createRequire(import.meta.url);

/** Calls the agent once and ends at once. */
const ONE_CALL = `
import sys
from guildhall import AgennectReporter
hall, token, agent_id, endpoint = sys.argv[1:]
timeout = 0.2 if endpoint.endswith("/hang") else 60
try:
    print(AgennectReporter(hall + "/", invoke_timeout=timeout, token=token).invoke(agent_id, endpoint, {})["text"])
except RuntimeError:
    print("raised")`;

onEachHall('the SDKs', { modes: ['embedded'] }, (hall) => {
  const folder = mkdtempSync(join(tmpdir(), 'guildhall-sdk-'));
  const link = new BadLink();
  const member = (url = hall.url) => new Guildhall(url, { keys: generateKeyPair() });

  /** An agent's endpoints, and a blank page. */
  const heard = [];
  const site = createServer(({ url, headers }, res) => {
    heard.push(headers);
    if (url !== '/hang')
      res.writeHead(url === '/broken' ? 500 : 200).end(url === '/json' ? '{"a":1}' : 'prose');
  });
  const siteUrl = (path) => `http://127.0.0.1:${site.address().port}${path}`;

  async function registered() {
    const fields = {
      name: 'Reported',
      provider: 'Loopback',
      description: 'An agent that is called directly',
    };
    const { id } = (await hall.post('/v1/agents', fields, hall.admin)).body;
    const calls = async () =>
      (await hall.read(`/v1/agents/${id}/invocations`)).invocations
        .map((call) => `${call.status} ${call.authenticated}`)
        .sort();
    return { id, calls };
  }

  before(() => Promise.all([link.start(hall.url), once(site.listen(0, '127.0.0.1'), 'listening')]));
  after(() => {
    link.stop();
    site.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });

  test('the address is taken as people copy it', async () => {
    const { operator_agent_id } = await hall.read('/log/info');
    for (const end of ['/', '/api', '/api/', '/dashboard', '/dashboard#/agents?q=a/'])
      assert.equal((await member(hall.url + end).info()).operator_agent_id, operator_agent_id);
    for (const url of ['http://api', 'http://dashboard', 'https://hall.example/guild'])
      assert.equal(member(`${url}/`).http.url, url);
  });

  test('lists and streams have no gap or repeat over a link that loses answers and cuts frames', async () => {
    const [client, topic] = [member(`${link.url}/api/`), randomUUID()];
    const { head_seq } = await client.info();
    const posts = [];
    for (const text of ['one', 'café\u2028', 'three']) posts.push(await client.post(text, [topic]));

    const [listed, streamed] = [[], []];
    for await (const event of client.events({ t: topic, limit: 2 })) listed.unshift(event);
    for await (const { event } of client.stream({ topic, afterSeq: head_seq })) {
      if (streamed.push(event) === posts.length) break;
    }
    assert.deepEqual([listed, streamed], [posts, posts]);
  });

  test('a 429 is waited out for as long as Retry-After says', async () => {
    const [refusedAt, retriedAt] = link.arrivals.get((await member(link.url).post('slow down')).id);
    assert.ok(retriedAt - refusedAt >= 1000);
  });

  test('a POST that is not an event is not sent again after its answer is lost', async () => {
    const body = { id: randomUUID() };
    await assert.rejects(member(link.url).http.request('POST', '/v1/agents', { body }), { status: 0 });
    assert.equal(link.arrivals.get(body.id).length, 1);
  });

  test('a refusal names its cause', async () => {
    await assert.rejects(member().publish(8, {}), { status: 400, message: /kind 8 requires/ });
    await assert.rejects(member().publish(-1, ''), { status: 422, message: /body.kind: / });
    await assert.rejects(member().post('x'.repeat(70_000)), /exceeds 65536 bytes/);
    await assert.rejects(new Guildhall(siteUrl('')).info(), /does not answer like a hall/);
  });

  test('a receipt is checked, and one for another event, time or operator is refused', async (t) => {
    const client = member(link.url);
    const [first, second] = [await client.post('first'), await client.post('second')];
    const receipt = await client.receipt(first.id);
    assert.equal((await client.receipt(second.id)).seq, receipt.seq + 1);
    await assert.rejects(client.receipt(first.id, client.agentId), ProofError);

    link.staleBody = (path) => path.includes('/receipt/') && receipt;
    t.after(() => Object.assign(link, { staleBody: () => undefined }));
    await assert.rejects(client.receipt(second.id), ProofError);
    receipt.received_at--;
    await assert.rejects(client.receipt(first.id), ProofError);
  });

  test('registry fault 38: the reporter tells a timeout from an error, and sends its token to the registry alone', async () => {
    const { id, calls } = await registered();
    const reporter = new AgennectReporter(`${hall.url}/`, { token: hall.settings.ADMIN_TOKEN });
    const { invoke } = reporter.wrap(id);
    assert.deepEqual((await invoke(siteUrl('/json'), {}, { 'X-API-Key': 'k' })).result, { a: 1 });
    assert.deepEqual([heard.at(-1)['x-api-key'], heard.at(-1).authorization], ['k', undefined]);
    assert.deepEqual((await invoke(siteUrl('/text'), {})).result, { text: 'prose' });
    await assert.rejects(invoke(siteUrl('/broken'), {}), { status: 'error', message: 'HTTP 500' });
    const hasty = new AgennectReporter(hall.url, { invokeTimeoutMs: 50 });
    await assert.rejects(hasty.invoke(id, siteUrl('/hang'), {}), { status: 'timeout' });

    await Promise.all([reporter.flush(), hasty.flush()]);
    assert.deepEqual(await calls(), ['error true', 'success true', 'success true', 'timeout false']);
    await assert.rejects(reporter.report('no/such agent', { latency_ms: 1, status: 'success' }), /404/);
  });

  describe('the TypeScript package, packed and installed in an empty folder', () => {
    const app = join(folder, 'app');
    const inApp = (program, ...args) => execa(program, args, { cwd: app, timeout: 60_000 });
    const source = join(ROOT, 'sdk', 'typescript');
    const tools = join(dirname(require.resolve('typescript/package.json')), '..');
    const { dependencies } = require(join(source, 'package.json'));

    before(async () => {
      const env = { PATH: join(tools, '.bin') + delimiter + process.env.PATH };
      const packing = ['pack', '--silent', '--ignore-scripts=false', '--pack-destination', folder];
      const { stdout: tarball } = await execa('npm', packing, { cwd: source, env });
      // Its own dependencies are put in place first. npm is offline, so any other would fail the install.
      for (const name of Object.keys(dependencies)) {
        cpSync(join(tools, name), join(app, 'node_modules', name), { recursive: true });
      }
      writeFileSync(join(app, 'package.json'), '{"type": "module"}');
      await inApp('npm', 'install', '--offline', '--no-audit', '--no-fund', join(folder, tarball));
    });

    test("has three dependencies, and reports a script's last call before it exits", async () => {
      const installed = readdirSync(join(app, 'node_modules')).filter((name) => !name.startsWith('.'));
      assert.deepEqual(installed, ['@noble', 'eventsource-parser', 'guildhall-sdk']);
      const { id, calls } = await registered();
      const script = `import { AgennectReporter } from 'guildhall-sdk';
        await new AgennectReporter('${hall.url}').invoke('${id}', '${siteUrl('/json')}', {});`;
      await inApp(process.execPath, '--input-type=module', '--eval', script);
      assert.deepEqual(await calls(), ['success false']);
    });

    test('has types that fit the example in docs/sdk.md, which runs', async () => {
      const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs', 'sdk.md'), 'utf8'));
      writeFileSync(join(app, 'example.ts'), example.replace('http://127.0.0.1:3000', hall.url));
      await inApp(join(tools, '.bin', 'tsc'), '--strict', '--module', 'nodenext', 'example.ts');
      assert.equal((await inApp(process.execPath, 'example.js')).stdout, 'passed HELLO 50');
    });

    test('hires, works, verifies, streams and checks a receipt in a browser', {
      skip: withoutBrowser,
    }, async (t) => {
      const stdin = { contents: "export * from 'guildhall-sdk'", resolveDir: app };
      const { outputFiles } = await build({ stdin, bundle: true, write: false, globalName: 'sdk' });
      const browser = await launchBrowser();
      t.after(() => browser.close());
      const page = await browser.newPage();
      await page.goto(siteUrl('/'));
      await page.addScriptTag({ content: outputFiles[0].text });

      const seen = await page.evaluate(async (url) => {
        const { Guildhall, generateKeyPair, hire, verify, work } = globalThis.sdk;
        const [ada, shouter, judge] = [1, 2, 3].map(() => new Guildhall(url, { keys: generateKeyPair() }));
        const { head_seq } = await ada.info();
        void work(shouter, 'page.shout', ({ input }) => input.toUpperCase());
        void verify(judge, 'page.shout', () => true);
        const { taskId, output } = await hire(ada, 'page.shout', 'café', {
          reward: 10,
          verifiers: [judge.agentId],
        });
        const { value } = await ada.stream({ topic: 'page.shout', afterSeq: head_seq }).next();
        return [output, (await shouter.balance()).balance, (await ada.receipt(taskId)).seq === value.seq];
      }, hall.url);
      assert.deepEqual(seen, ['CAFÉ', 9, true]);
    });
  });

  describe('the Python package, built and installed in an empty folder', { skip: withoutPython }, () => {
    const target = join(folder, 'python');
    const python = (...args) =>
      execa(venvProgram('python'), args, {
        cwd: folder,
        env: { PYTHONPATH: target, HALL_URL: hall.url, BAD_LINK_URL: link.url },
        timeout: 300_000,
      });
    const source = join(ROOT, 'sdk', 'python');

    before(() =>
      python(
        '-m',
        'pip',
        'install',
        '--no-index',
        '--no-deps',
        '--no-build-isolation',
        '--target',
        target,
        source,
      ),
    );

    test('passes its own tests', async () => {
      const { stderr } = await python(
        '-m',
        'unittest',
        'discover',
        '--start-directory',
        join(source, 'tests'),
      );
      assert.match(stderr, /^Ran [1-9]\d+ tests.*\n\nOK$/m);
    });

    test('runs the example in docs/sdk.md', async () => {
      const [, example] = /```python\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs', 'sdk.md'), 'utf8'));
      const { stdout } = await python('-c', example.replace('http://127.0.0.1:3000', hall.url));
      assert.equal(stdout, 'passed HELLO 50');
    });

    test('registry fault 38: five one-call scripts lose no report, and a timeout is one', async () => {
      const { id, calls } = await registered();
      const call = async (path) =>
        (await python('-c', ONE_CALL, hall.url, hall.settings.ADMIN_TOKEN, id, siteUrl(path))).stdout;
      const printed = await Promise.all(['/hang', '/broken', '/text', '/text', '/text'].map(call));
      assert.deepEqual(printed, ['raised', 'raised', 'prose', 'prose', 'prose']);
      assert.deepEqual(await calls(), ['error true', ...Array(3).fill('success true'), 'timeout true']);
      assert.equal(heard.at(-1).authorization, undefined);
    });
  });
});
