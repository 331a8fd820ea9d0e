import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { syncPath } from './files.js';

const GENERATORS = {
  OPERATOR_KEY: () => randomBytes(32).toString('hex'),
  ADMIN_TOKEN: () => `agk_${randomBytes(32).toString('base64url')}`,
  CLUSTER_SECRET: () => randomBytes(32).toString('hex'),
};

export type SecretName = keyof typeof GENERATORS;

export const SECRET_NAMES = Object.keys(GENERATORS) as SecretName[];

export const secretPath = (dataDir: string, name: SecretName): string =>
  join(dataDir, 'secrets', name.toLowerCase());

export function readStoredSecrets(dataDir: string): [SecretName, string][] {
  return SECRET_NAMES.filter((name) => existsSync(secretPath(dataDir, name))).map((name) => [
    name,
    readFileSync(secretPath(dataDir, name), 'utf8').trim(),
  ]);
}

/** Generates a secret and stores it durably, readable by its owner alone. A stored one is never replaced. */
export function storeNewSecret(dataDir: string, name: SecretName): void {
  const path = secretPath(dataDir, name);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Linking a finished file means that a crash or a second process never sees half a secret.
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  writeFileSync(draft, `${GENERATORS[name]()}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  syncPath(dirname(path));
  syncPath(dataDir);
}
