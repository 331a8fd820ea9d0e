import { SECRET_NAMES, type SecretName, secretPath, storeNewSecret } from '#lib/runtime/secrets';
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

export function init(): void {
  ensureSecrets(SECRET_NAMES);
  console.log('Every secret is set. Back them up: a log cannot be opened without its OPERATOR_KEY.');
}
