// Throw-away Postgres and NATS servers, from the programs installed on this machine.

import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { Lifetime } from '#lib/runtime/lifetime';
import { SetupError } from '#lib/runtime/refusal';
import { Child } from './child.js';
import { freePort, LOOPBACK } from './ports.js';

export interface Store {
  url: string;
  server: Child;
}

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const NOBODY = 65_534;

const HOW_TO_INSTALL = `Install them with one of:
  apt-get install postgresql nats-server
  brew install postgresql nats-server
  conda install -c conda-forge postgresql nats-server`;

/** Debian keeps both programs off an ordinary user's PATH. */
function find(program: 'postgres' | 'nats-server'): string | null {
  const versions = existsSync(DEBIAN_POSTGRES)
    ? readdirSync(DEBIAN_POSTGRES).sort((a, b) => Number(b) - Number(a))
    : [];
  const folders = [
    process.env.PATH,
    '/usr/sbin',
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  ];
  return which.sync(program, { path: folders.join(delimiter), nothrow: true });
}

/** Says which of the two programs are missing, if any is. */
export function missingPrograms(): string | undefined {
  const missing = (['postgres', 'nats-server'] as const).filter((program) => !find(program));
  return missing.length > 0 ? `${missing.join(' and ')} not found` : undefined;
}

function locate(program: 'postgres' | 'nats-server'): string {
  const path = find(program);
  if (!path)
    throw new SetupError(`A local cluster needs Postgres and NATS: ${missingPrograms()}. ${HOW_TO_INSTALL}`);
  return realpathSync(path);
}

export const postgresProgram = (name: string): string => join(dirname(locate('postgres')), name);

/** A folder that is removed when the lifetime ends. */
export function scratchFolder(lifetime: Lifetime): string {
  const folder = mkdtempSync(join(tmpdir(), 'guildhall-'));
  lifetime.onStop(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function startPostgres(lifetime: Lifetime): Promise<Store> {
  const folder = scratchFolder(lifetime);
  const password = randomBytes(16).toString('hex');
  const [passwordFile, data] = [join(folder, 'password'), join(folder, 'data')];
  writeFileSync(passwordFile, password, { mode: 0o600 });

  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [folder, passwordFile]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: 'C' } };

  const initdb = [
    '-D',
    data,
    '-U',
    'guildhall',
    '-A',
    'scram-sha-256',
    '--pwfile',
    passwordFile,
    '-E',
    'UTF8',
    '--no-sync',
  ];
  await promisify(execFile)(postgresProgram('initdb'), initdb, options);

  const port = await freePort();
  const flags = ['-D', data, '-h', LOOPBACK, '-p', `${port}`, '-k', '', '-c', 'max_connections=200'];
  const server = new Child('postgres', [postgresProgram('postgres'), ...flags], {
    ...options,
    ready: /ready to accept connections/,
    stopSignal: 'SIGINT',
  });
  lifetime.onStop(() => server.stop());
  await server.start();
  return { url: `postgres://guildhall:${password}@${LOOPBACK}:${port}/postgres`, server };
}

export async function startNats(secret: string, lifetime: Lifetime): Promise<Store> {
  const port = await freePort();
  // In a file, because other users can read a command line.
  const config = join(scratchFolder(lifetime), 'nats.conf');
  writeFileSync(config, `listen: "${LOOPBACK}:${port}"\nauthorization { token: "${secret}" }\n`);
  const server = new Child('nats', [locate('nats-server'), '-c', config], { ready: /Server is ready/ });
  lifetime.onStop(() => server.stop());
  await server.start();
  return { url: `nats://${LOOPBACK}:${port}`, server };
}
