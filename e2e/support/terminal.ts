import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { CLI, type Environment } from '../../deploy/local/halls.js';
import type { Json } from './hall.js';
import { eventually } from './wait.js';

const RUN_LIMIT_MS = 180_000;

export interface Ended {
  code: number | undefined;
  stdout: string;
  stderr: string;
}

/** A command that has been started and not waited for. */
export interface Running {
  /** Waits until it has printed this, on stdout or stderr. */
  prints(pattern: RegExp): Promise<RegExpExecArray>;
  signal(signal: NodeJS.Signals): void;
  ended: Promise<Ended>;
}

/** A user's shell: an empty folder, an empty GUILDHALL_HOME, and `guildhall` on the PATH. */
export class Terminal {
  readonly folder = mkdtempSync(join(tmpdir(), 'guildhall-terminal-'));
  readonly home = join(this.folder, 'home');
  readonly env: Environment;
  readonly #started: Running[] = [];

  constructor(env: Environment = {}) {
    const bin = join(this.folder, 'bin');
    mkdirSync(bin);
    const launcher = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`;
    writeFileSync(join(bin, 'guildhall'), launcher, { mode: 0o755 });
    this.env = { PATH: bin + delimiter + process.env.PATH, GUILDHALL_HOME: this.home, ...env };
  }

  start(line: string, input = ''): Running {
    const options = { cwd: this.folder, env: this.env, extendEnv: false, timeout: RUN_LIMIT_MS };
    const child = execa('sh', ['-c', `exec ${line}`], { ...options, input, reject: false });
    let printed = '';
    const collect = (chunk: Buffer) => {
      printed += chunk;
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', collect);
    const running: Running = {
      prints: (pattern) =>
        eventually(() => pattern.exec(printed) ?? assert.fail(`${line} printed:\n${printed}`), 90_000),
      signal: (signal) => void child.kill(signal),
      ended: child.then(({ exitCode, stdout, stderr }) => ({ code: exitCode, stdout, stderr })),
    };
    this.#started.push(running);
    return running;
  }

  run(line: string, input?: string): Promise<Ended> {
    return this.start(line, input).ended;
  }

  /** The stdout of a command that must succeed. */
  async read(line: string, input?: string): Promise<string> {
    const { code, stdout, stderr } = await this.run(line, input);
    assert.equal(code, 0, `${line}\n${stderr}`);
    return stdout;
  }

  async json(line: string, input?: string): Promise<Json> {
    return JSON.parse(await this.read(`${line} --json`, input));
  }

  async close(): Promise<void> {
    for (const running of this.#started) running.signal('SIGTERM');
    await Promise.all(this.#started.map(({ ended }) => ended));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
