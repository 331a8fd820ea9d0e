import type { Hidden } from '#lib/api/moderation';
import { write } from '../core/hall.js';
import { Action } from '../ui/actions.js';

export function Hiding({ id, isHidden }: { id: string; isHidden: boolean }) {
  async function change() {
    const { hidden } = await write<Hidden>(isHidden ? 'DELETE' : 'PUT', `/v1/admin/hidden/${id}`);
    if (isHidden && hidden)
      throw new Error("It is still hidden by a moderator's flag, which only they can revoke.");
  }
  return (
    <Action
      label={isHidden ? 'Show again' : 'Hide'}
      run={change}
      done={isHidden ? 'It is visible again.' : 'It has left the lists.'}
    />
  );
}
