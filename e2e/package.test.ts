import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, it, type TestContext } from 'node:test';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { Lifetime } from '#lib/runtime/lifetime';
import { freePort } from '../deploy/local/ports.js';
import { scratchFolder } from '../deploy/local/stores.js';
import { ROOT } from './support/paths.js';
import { Terminal } from './support/terminal.js';

/** `npm test` puts the checkout's tools on the PATH, where they would hide a missing dependency. */
const PATH = process.env.PATH?.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);

const env = { PATH, npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
const run = async (cwd: string, program: string, ...args: string[]) =>
  (await execa(program, args, { cwd, env })).stdout;

const skip = !existsSync(join(ROOT, '.git')) && 'not a git checkout';

describe('the package', { skip }, () => {
  const lifetime = new Lifetime();
  let source: string;

  // A repository of the working tree, so that uncommitted changes are tested and the checkout is left alone.
  before(async () => {
    source = scratchFolder(lifetime);
    const files = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
      cpSync(join(ROOT, file), join(source, file));
    }
    const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
    await run(source, 'git', 'init');
    await run(source, 'git', 'add', '.');
    await run(source, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Test');
  });
  after(() => lifetime.stop());

  async function installAndUse(t: TestContext, spec: string) {
    const port = await freePort();
    const terminal = new Terminal({ PORT: `${port}`, LLM_PROVIDER: 'mock' });
    t.after(() => terminal.close());
    const folder = join(terminal.folder, 'installed');
    mkdirSync(folder);
    await run(folder, 'npm', 'install', '--prefix', '.', spec);
    terminal.env.PATH = join(folder, 'node_modules', '.bin') + delimiter + PATH;

    const shipped = readdirSync(join(folder, 'node_modules', 'guildhall'), {
      recursive: true,
      encoding: 'utf8',
    });
    assert.deepEqual(
      shipped.filter((name) => !name.startsWith('node_modules') && /\.test\.|e2e/.test(name)),
      [],
    );
    assert.equal(existsSync(join(folder, 'node_modules', 'esbuild')), false);

    await terminal.start('guildhall up').prints(/is running at/);
    for (const name of ['boss', 'worker', 'judge']) await terminal.read(`guildhall join ${name}`);
    terminal.start('guildhall work text.upper --as worker --exec "tr a-z A-Z"');
    terminal.start('guildhall verify text.upper --as judge --exec "echo passed"');
    const result = await terminal.read('guildhall hire text.upper hello --reward 10 --verifier judge');
    assert.equal(result.trim(), 'HELLO');
    assert.equal((await terminal.json('guildhall balance worker')).balance, 9);

    const page = await fetch(`http://127.0.0.1:${port}/`);
    const assets = [...(await page.text()).matchAll(/(?:src|href)="(dashboard\/.+?)"/g)].map(
      ([, path]) => path,
    );
    assert.equal(assets.length, 3);
    for (const path of [...assets, 'spec/PROTOCOL.md']) {
      const response = await fetch(new URL(`${path}`, page.url));
      assert.deepEqual([path, response.status, (await response.text()).length > 100], [path, 200, true]);
    }
  }

  it("settles a task and serves the dashboard, installed from npm pack's tarball", async (t) => {
    const tarball = await run(source, 'npm', 'pack', '--silent');
    await installAndUse(t, join(source, tarball));
  });

  it('does the same installed from a git URL', (t) => installAndUse(t, `git+${pathToFileURL(source)}`));
});
