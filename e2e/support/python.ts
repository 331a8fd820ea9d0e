import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './paths.js';

const VENV = join(ROOT, '.cache', 'venv');
const REQUIREMENTS = join(ROOT, 'e2e', 'python', 'requirements');
const STAMP = join(VENV, 'installed.txt');

export const venvProgram = (name: string): string => join(VENV, 'bin', name);

const files = readdirSync(REQUIREMENTS).map((name) => join(REQUIREMENTS, name));
const wanted = files.map((file) => readFileSync(file, 'utf8')).join('');

const isInstalled = (): boolean => existsSync(STAMP) && readFileSync(STAMP, 'utf8') === wanted;

/** Installs the published Python clients that the tests drive, if this machine can. */
export function installPython(): void {
  if (isInstalled()) return;
  console.log('Installing the Python clients…');
  const succeeds = (program: string, ...args: string[]) =>
    spawnSync(program, args, { stdio: 'inherit' }).status === 0;
  const pip = [
    '-m',
    'pip',
    'install',
    '--quiet',
    '--disable-pip-version-check',
    ...files.map((file) => `-r${file}`),
  ];
  if (succeeds('python3', '-m', 'venv', VENV) && succeeds(venvProgram('python'), ...pip)) {
    writeFileSync(STAMP, wanted);
  }
}

/** A test's `skip` option, for one that needs them. */
export const withoutPython =
  !isInstalled() && 'the Python clients are not installed; they need python3 with venv';

/** Runs a script of e2e/python, and returns the JSON that it prints. */
export async function runPython(script: string, ...args: string[]): Promise<unknown> {
  const path = join(ROOT, 'e2e', 'python', script);
  const { stdout } = await promisify(execFile)(venvProgram('python'), [path, ...args], { timeout: 120_000 });
  return JSON.parse(stdout);
}
