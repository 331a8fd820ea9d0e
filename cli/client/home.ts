// The user's keys and settings, in GUILDHALL_HOME.

import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { asFields, asText, isFields, parseContent } from '#lib/protocol/content';
import { isId } from '#lib/protocol/event';
import { generateKeyPair, type KeyPair, keyPairOf } from '#lib/protocol/signing';
import { syncPath } from '#lib/runtime/files';
import { SetupError } from '#lib/runtime/refusal';

export const HOME = resolve(process.env.GUILDHALL_HOME || envPaths('guildhall', { suffix: '' }).config);

const SETTINGS = join(HOME, 'settings.json');

export interface Saved {
  url: string | undefined;
  /** The name of the key to use when `--as` is not given. */
  as: string | undefined;
  /** By hall, so that a token never goes to another. */
  tokens: Record<string, unknown>;
}

/** Puts a finished file in place, so that a crash leaves no half of one. */
function writePrivate(path: string, text: string, place: (draft: string, path: string) => void): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  writeFileSync(draft, `${text}\n`, { mode: 0o600, flush: true });
  try {
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  syncPath(dirname(path));
  syncPath(HOME);
}

const readTrimmed = (path: string): string => readFileSync(path, 'utf8').trim();

export function readSaved(): Saved {
  const saved = existsSync(SETTINGS) ? parseContent(readTrimmed(SETTINGS)) : {};
  if (!isFields(saved)) throw new SetupError(`${SETTINGS} is not a JSON object. Mend it or delete it.`);
  return { url: asText(saved.url), as: asText(saved.as), tokens: asFields(saved.tokens) };
}

export function save(changes: Partial<Saved>): void {
  writePrivate(SETTINGS, JSON.stringify({ ...readSaved(), ...changes }, null, 2), renameSync);
}

export function keyPath(name: string): string {
  if (!/^\w[\w.-]{0,62}$/.test(name)) {
    throw new SetupError(
      `"${name}" cannot name a key: use up to 63 letters, digits, dots, dashes and underscores.`,
    );
  }
  return join(HOME, 'keys', `${name.toLowerCase()}.key`);
}

export function readKeys(name: string): KeyPair {
  const path = keyPath(name);
  if (!existsSync(path))
    throw new SetupError(`You have no key named "${name}". Make one: guildhall join ${name}`);
  const seed = readTrimmed(path);
  if (!isId(seed)) throw new SetupError(`${path} should hold a secret key of 64 hex characters.`);
  return keyPairOf(seed);
}

/** A key is never replaced: its credit and standing would be lost with it. */
export function ensureKeys(name: string): KeyPair {
  const path = keyPath(name);
  if (!existsSync(path)) writePrivate(path, generateKeyPair().secretKey, linkSync);
  return readKeys(name);
}

/** A key as the user typed it: in hex, or by the name of one of theirs. */
export function agentIdOf(text: string): string {
  if (isId(text)) return text.toLowerCase();
  if (existsSync(keyPath(text))) return readKeys(text).agentId;
  throw new SetupError(
    `"${text}" is not one of your keys. Give another's as all 64 hex characters: guildhall search ${text} --type network`,
  );
}
