// What changing a record involves, whether it is an agent or an MCP server.

import { isDeepStrictEqual } from 'node:util';
import type { Queries } from '#lib/runtime/database/database';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import { invalidField } from '../input.js';
import type { Entry } from './collection.js';

type Fields = Record<string, unknown>;

/** The members of `after` whose values `before` does not have. */
export function changedFields<T extends object>(before: object, after: T): Partial<T> {
  const changed = Object.entries(after).filter(
    ([name, value]) => !isDeepStrictEqual((before as Fields)[name], value),
  );
  return Object.fromEntries(changed) as Partial<T>;
}

export const isSame = (a: object, b: object): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** An audit row's `before` and `after`: the name, the status and each field that changed, as the public sees them. */
export function auditedChange(before: Fields, after: Fields, changed: string[]): [Fields, Fields] {
  const names = ['name', 'status', ...changed].filter((name) => name in after && name !== 'updated_at');
  const pick = (fields: Fields) => Object.fromEntries(names.map((name) => [name, fields[name]]));
  return [pick(before), pick(after)];
}

export async function isUser(db: Queries, id: string): Promise<boolean> {
  return (await db.query('SELECT FROM registry.users WHERE id = $1', [id])).length > 0;
}

/** The fields that hand a record to another user, which only an admin may do. */
export async function reassignment(
  db: Queries,
  userId: string | undefined,
  call: Call,
): Promise<Partial<Entry>> {
  if (userId === undefined) return {};
  authorise(call, 'admin');
  if (!(await isUser(db, userId))) throw invalidField(['owner_user_id'], 'no such user');
  return { owner_user_id: userId, owner_token_id: null };
}
