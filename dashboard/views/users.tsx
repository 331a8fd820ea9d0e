import type { Users as UsersPage } from '#lib/api/registry-access';
import { count } from '../core/format.js';
import { write } from '../core/hall.js';
import { usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { Action } from '../ui/actions.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';

function Buttons({ id, role, provider, disabled_at }: UsersPage['users'][number]) {
  if (useSession().identity?.user?.id === id || provider === 'system') return null;
  const change = (changes: object) => () => write('PUT', `/v1/admin/users/${id}`, changes);
  const done = 'Changed. They must sign in again.';
  return (
    <>
      <Action
        label={role === 'admin' ? 'Demote' : 'Promote'}
        run={change({ role: role === 'admin' ? 'user' : 'admin' })}
        done={done}
      />
      <Action
        label={disabled_at ? 'Enable' : 'Disable'}
        run={change({ disabled: !disabled_at })}
        done={disabled_at ? done : 'Disabled and signed out.'}
      />
    </>
  );
}

export function Users() {
  const { config } = useSession();
  const list = useLoad<UsersPage>('/v1/admin/users', { limit: PAGE_ROWS, cursor: usePlace().params.cursor });
  return (
    <Page title="Users" about="Everyone who has signed in through the identity provider.">
      <Loaded from={list}>
        {({ users }) => (
          <Table
            rows={users}
            keyOf={({ id }) => id}
            columns={[
              { title: 'User', cell: ({ email, name }) => <Named name={email} note={name} /> },
              { title: 'Role', cell: ({ role }) => <Badge state={role} /> },
              { title: 'Provider', cell: ({ provider }) => provider },
              { title: 'Agents', numeric: true, cell: (user) => count(user.agents_owned) },
              { title: 'Servers', numeric: true, cell: (user) => count(user.mcp_owned) },
              { title: 'Last sign-in', cell: (user) => <Time at={user.last_login_at} /> },
              { title: 'State', cell: (user) => <Badge state={user.disabled_at ? 'disabled' : 'active'} /> },
              { title: '', cell: (user) => <Buttons {...user} /> },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} />
      {!config?.enabled && (
        <Empty
          title="No identity provider is set up"
          command={'AUTH_PROVIDER=oidc\nOIDC_ISSUER=https://…\nOIDC_CLIENT_ID=…'}
        >
          Give people tokens, or restart the hall with these settings.
        </Empty>
      )}
    </Page>
  );
}
