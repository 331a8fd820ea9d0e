// Lints, format-checks and type-checks all the Python in the repository. With --write, ruff first fixes what it can.

import { spawnSync } from 'node:child_process';
import { ROOT } from '../e2e/support/paths.js';
import { installPython, venvProgram } from '../e2e/support/python.js';

const mayWrite = process.argv.includes('--write');
const CHECKS = [
  ['ruff', 'check', ...(mayWrite ? ['--fix'] : [])],
  ['ruff', 'format', '--exclude=*.md', ...(mayWrite ? [] : ['--check'])],
  ['mypy'],
];

installPython();
for (const [program = '', ...args] of CHECKS) {
  const { status, error } = spawnSync(venvProgram(program), args, { cwd: ROOT, stdio: 'inherit' });
  if (error) console.error(`${program} did not run: ${error.message}`);
  if (status !== 0) process.exitCode = 1;
}
