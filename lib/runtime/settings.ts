import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, SetupError } from './refusal.js';
import { readStoredSecrets } from './secrets.js';
import { chatSettings } from './settings/chat.js';
import { fleetSettings } from './settings/fleet.js';
import { invocationSettings } from './settings/invocation.js';
import { modelSettings } from './settings/model.js';
import { processSettings } from './settings/process.js';
import { registrySettings } from './settings/registry.js';
import { relaySettings } from './settings/relay.js';

// .env.example and docs/settings.md describe each of these.
const schema = z.object({
  ...chatSettings,
  ...fleetSettings,
  ...invocationSettings,
  ...modelSettings,
  ...processSettings,
  ...registrySettings,
  ...relaySettings,
});

export type Settings = z.output<typeof schema>;

export const SETTING_NAMES = Object.keys(schema.shape);

type Environment = Record<string, string | undefined>;

/** Each setting comes from NAME, else from the file that NAME_FILE names, else from DATA_DIR's stored secrets. */
export function readSettings(env: Environment = process.env): Settings {
  const given: Environment = {};
  for (const name of SETTING_NAMES)
    given[name] = env[name]?.trim() || readSettingFile(name, env[`${name}_FILE`]);
  const dataDir = resolve(schema.shape.DATA_DIR.parse(given.DATA_DIR));
  for (const [name, value] of readStoredSecrets(dataDir)) given[name] ??= value;

  const result = schema.safeParse({ ...given, DATA_DIR: dataDir });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `  ${String(path[0])}: ${message}`);
  throw new SetupError(`Some settings are not valid:\n${faults.join('\n')}`);
}

function readSettingFile(name: string, path: string | undefined): string | undefined {
  if (!path) return undefined;
  try {
    return readFileSync(path, 'utf8').trim();
  } catch (error) {
    throw new SetupError(`${name}_FILE cannot be read: ${messageOf(error)}`);
  }
}

/** A setting that has no default and that this process cannot run without. */
export function required<Name extends keyof Settings>(
  settings: Settings,
  name: Name,
): NonNullable<Settings[Name]> {
  const value = settings[name];
  if (value !== undefined) return value;
  throw new SetupError(
    `${name} is not set. Set it or ${name}_FILE; \`guildhall init\` generates the secrets.`,
  );
}

/** The address at which clients reach the hall, without a trailing slash. */
export const publicUrl = ({ REGISTRY_URL, PORT }: Settings): string =>
  REGISTRY_URL ?? `http://localhost:${PORT}`;
