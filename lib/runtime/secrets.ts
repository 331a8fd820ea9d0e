import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { syncPath } from './files.js';

export const randomHex = (): string => randomBytes(32).toString('hex');

export const GENERATORS = {
  OPERATOR_KEY: randomHex,
  ADMIN_TOKEN: () => `agk_${randomBytes(32).toString('base64url')}`,
  CLUSTER_SECRET: randomHex,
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

export function storeNewSecret(dataDir: string, name: SecretName): void {
  storeSecret(secretPath(dataDir, name), `${GENERATORS[name]()}\n`);
}

/** Stores a secret durably, readable by its owner alone. A stored one is never replaced. */
export function storeSecret(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Linking a finished file means that a crash or a second process never sees half a secret.
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
  syncPath(dirname(path));
  syncPath(dirname(dirname(path)));
}
