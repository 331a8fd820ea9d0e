import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { CLI, type Environment } from '../../deploy/local/halls.js';

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a `guildhall` command to its end. */
export function guildhall(args: string[], env: Environment): Promise<Finished> {
  return new Promise((resolve) => {
    const options = { env, cwd: tmpdir(), timeout: 120_000, maxBuffer: 2 ** 28 };
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) => {
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr });
    });
  });
}
