import { execa } from 'execa';
import { MAX_CONTENT_BYTES } from '#lib/protocol/limits';
import { SECRET_NAMES } from '#lib/runtime/secrets';
import type { Job } from '../../sdk/typescript/src/index.js';
import { readEnvFile } from './env-file.js';
import { decode } from './text.js';

/** The command handles strangers' input, so it is not handed the hall's secrets. */
const WITHHELD = [
  ...['GUILDHALL_TOKEN', 'GUILDHALL_A2A_AUTHORIZATION', ...SECRET_NAMES].flatMap((name) => [
    name,
    `${name}_FILE`,
  ]),
  // Every command loads `.env`, which in a hall's folder has its database and its providers' keys.
  ...Object.entries(readEnvFile())
    .filter(([name, value]) => process.env[name] === value)
    .map(([name]) => name),
];

/** Runs the user's shell command and returns what it prints. A task's text reaches it only on stdin. */
export async function runCommand(command: string, stdin: string, job: Job): Promise<string> {
  const child = execa(command, {
    shell: true,
    input: stdin,
    stderr: 'inherit',
    encoding: 'buffer',
    maxBuffer: MAX_CONTENT_BYTES,
    stripFinalNewline: false,
    reject: false,
    cancelSignal: job.signal,
    // A process group of its own lets us end all that it starts, and keeps Ctrl-C from reaching it.
    detached: process.platform !== 'win32',
    env: {
      ...Object.fromEntries(WITHHELD.map((name) => [name, undefined])),
      GUILDHALL_TASK_ID: job.taskId,
      GUILDHALL_REQUESTER: job.requester,
      GUILDHALL_REWARD: `${job.reward}`,
    },
  });
  const endGroup = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing is left of it.
    }
  };
  job.signal.addEventListener('abort', endGroup);
  const { failed, isMaxBuffer, exitCode, signal, stdout } = await child;
  job.signal.removeEventListener('abort', endGroup);

  if (isMaxBuffer) throw new Error(`the command printed more than ${MAX_CONTENT_BYTES} bytes`);
  if (failed) throw new Error(`the command ended with ${signal ?? `exit code ${exitCode}`}`);
  return decode(stdout, "The command's output");
}
