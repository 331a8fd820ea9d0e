import { existsSync, readFileSync, statSync } from 'node:fs';
import dotenv from 'dotenv';
import { messageOf, SetupError } from '#lib/runtime/refusal';
import { decode } from './text.js';

const PATH = '.env';

/** Left to itself, dotenv finds nothing in a file that it cannot read, and a hall with PRIVATE=1 starts public. */
export function readEnvFile(): Record<string, string> {
  // A Python virtual environment is often a folder of this name.
  if (!existsSync(PATH) || statSync(PATH).isDirectory()) return {};
  try {
    return dotenv.parse(decode(readFileSync(PATH), PATH));
  } catch (error) {
    throw new SetupError(`error: ${messageOf(error)}\nSave it as UTF-8, where this user can read it.`);
  }
}

/** Into the process's environment, where the OpenTelemetry SDK also looks. Real variables win. */
export async function loadEnvFile(): Promise<void> {
  const values = readEnvFile();
  dotenv.populate(process.env, values);
  for (const name of Object.keys(values)) {
    const meant = name.toUpperCase();
    if (meant in values) continue;
    const { SETTING_NAMES } = await import('#lib/runtime/settings');
    if (SETTING_NAMES.includes(meant) || meant.startsWith('GUILDHALL_'))
      console.error(`warning: ${name} in ${PATH} has no effect. Write it as ${meant}.`);
  }
}
