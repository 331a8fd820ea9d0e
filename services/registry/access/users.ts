import { type ChangedUser, UserChanges, type Users } from '#lib/api/registry-access';
import { document, pageOf } from '#lib/runtime/document';
import { authorise } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import { audit, eventOf, now, seqBefore } from '../audit.js';
import type { Context, Methods } from '../context.js';
import { readFields } from '../input.js';
import { SYSTEM_USER_ID } from '../migrations.js';
import { isSame } from '../store/edit.js';
import { revoke } from './tokens.js';

export const USER_COLUMNS = 'id, email, name, role, provider, created_at, last_login_at';

type UserRow = Users['users'][number] & { seq: number };

export function userMethods(context: Context) {
  const { db, agents, mcpServers } = context;
  return {
    async listUsers({ limit, cursor }, call) {
      authorise(call, 'admin');
      const fetched = await db.query<UserRow>(
        `SELECT seq, ${USER_COLUMNS}, provider_sub, disabled_at FROM registry.users WHERE seq < $1 ORDER BY seq DESC LIMIT $2`,
        [seqBefore(cursor), limit + 1],
      );
      const { rows, nextCursor } = pageOf(fetched, limit, ({ seq }) => [seq]);
      const owners = rows.map(({ id }): [string, string] => ['owner', id]);
      const [agentCounts, mcpCounts] = await Promise.all([
        agents.count(...owners),
        mcpServers.count(...owners),
      ]);
      const users = rows.map(({ seq, ...user }, index) => ({
        ...user,
        agents_owned: agentCounts[index] ?? 0,
        mcp_owned: mcpCounts[index] ?? 0,
      }));
      return document<Users>({ users }, nextCursor);
    },

    async updateUser({ id, body }, call) {
      const { userId } = authorise(call, 'admin');
      return db.transaction(async (tx) => {
        const [user] = await tx.query<UserRow>(
          'SELECT email, role, disabled_at FROM registry.users WHERE id = $1 FOR UPDATE',
          [id],
        );
        if (!user) throw new Refusal(404, 'user not found');
        if (id === SYSTEM_USER_ID) throw new Refusal(400, 'the system user cannot be changed');
        const { role = user.role, disabled = user.disabled_at !== null } = readFields(UserChanges, body);
        if (id === userId && (role !== 'admin' || disabled))
          throw new Refusal(400, 'you cannot demote or disable yourself');

        const before = { role: user.role, disabled_at: user.disabled_at };
        const after = { role, disabled_at: disabled ? (user.disabled_at ?? now()) : null };
        const isChanged = !isSame(before, after);
        if (isChanged) {
          await tx.query('UPDATE registry.users SET role = $2, disabled_at = $3 WHERE id = $1', [
            id,
            role,
            after.disabled_at,
          ]);
          // A token carries the scope of the role that it was issued for.
          await revoke(tx, 'user_id', id);
          await audit(context, tx, [eventOf(call, 'user.update', id, before, after)]);
        }
        return document<ChangedUser>({ id, email: user.email, ...after, sessions_revoked: isChanged });
      });
    },
  } satisfies Methods;
}
