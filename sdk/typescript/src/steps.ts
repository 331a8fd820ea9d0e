// What hiring, working and verifying share.

import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';
import { contentFields } from '../../../lib/protocol/content.js';
import type { SignedEvent } from '../../../lib/protocol/event.js';
import type { Guildhall } from './client.js';
import { GuildhallError } from './errors.js';
import { anyOf } from './time.js';
import type { TaskThread } from './wire.js';

/** Makes two events differ that would otherwise be one, having the same author, second and content. */
export const newNonce = (): string => bytesToHex(randomBytes(12));

/** The topic lets those who stream one capability hear of the step. */
export const stepTags = (taskId: string, capability: string | null): string[][] => [
  ['e', taskId, 'root'],
  ...(capability ? [['t', capability]] : []),
];

/** A client that outlasts any outage, and never acts on a stale answer. */
export const persistent = (hall: Guildhall, signal: AbortSignal | undefined): Guildhall =>
  hall.with({ retryMs: Infinity, fresh: true, signal: anyOf(hall.http.options.signal, signal) });

export const inputOf = ({ request }: TaskThread): unknown =>
  (request && contentFields(request).input) ?? null;

export const outputOf = ({ results: [result] }: TaskThread): unknown =>
  (result && contentFields(result).output) ?? null;

export const isCounted = (task: TaskThread, event: SignedEvent): boolean =>
  task.counted.some(({ id }) => id === event.id);

export function checkWhole(name: string, value: number, min: number, max = Number.MAX_SAFE_INTEGER): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
  throw new GuildhallError(`${name} must be a whole number, ${range}`);
}
