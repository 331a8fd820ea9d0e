import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SetupError } from '#lib/runtime/refusal';
import {
  GENERATORS,
  randomHex,
  SECRET_NAMES,
  type SecretName,
  secretPath,
  storeNewSecret,
  storeSecret,
} from '#lib/runtime/secrets';
import { readSettings, type Settings } from '#lib/runtime/settings';

/** Generates each of these secrets that is not set, says where it went, and returns the settings with them. */
export function ensureSecrets(names: SecretName[]): Settings {
  const settings = readSettings();
  for (const name of names.filter((secret) => settings[secret] === undefined)) {
    storeNewSecret(settings.DATA_DIR, name);
    console.log(`Generated ${name} in ${secretPath(settings.DATA_DIR, name)}`);
  }
  return readSettings();
}

/** One file for each secret, with no newline, since Kubernetes passes a file on as it is. Those already there are kept. */
function writeClusterSecrets(folder: string): void {
  function ensure(name: string, generate: () => string): string {
    const path = join(folder, name);
    if (!existsSync(path)) {
      storeSecret(path, generate());
      console.log(`Generated ${path}`);
    }
    return readFileSync(path, 'utf8').trim();
  }
  for (const name of SECRET_NAMES) ensure(name.toLowerCase(), GENERATORS[name]);
  ensure('qdrant_api_key', randomHex);
  const password = encodeURIComponent(ensure('postgres_password', randomHex));
  ensure('database_url', () => `postgres://guildhall:${password}@postgres:5432/guildhall`);
  // Written afresh, so that it follows a new cluster_secret.
  const token = JSON.stringify(ensure('cluster_secret', randomHex));
  writeFileSync(join(folder, 'nats.conf'), `authorization { token: ${token} }\n`, { mode: 0o600 });
}

export function init({ cluster }: { cluster?: string }): void {
  try {
    if (cluster === undefined) ensureSecrets(SECRET_NAMES);
    else writeClusterSecrets(cluster);
  } catch (error) {
    throw new SetupError(`The secrets cannot be written: ${messageOf(error)}`);
  }
  console.log('Every secret is set. Back them up: a log cannot be opened without its OPERATOR_KEY.');
}
