import type { CreatedToken, Tokens as TokensPage } from '#lib/api/registry-access';
import { dateOf } from '../core/format.js';
import { write } from '../core/hall.js';
import { usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { Action, Opener, showSecret } from '../ui/actions.js';
import { type Entries, Field, Form } from '../ui/form.js';
import { Loaded, Page } from '../ui/layout.js';
import { CursorPager, Named, Table } from '../ui/table.js';
import { Badge, Time } from '../ui/text.js';

type Token = TokensPage['tokens'][number];

function stateOf({ revoked_at, expires_at }: Token): string {
  if (revoked_at) return 'revoked';
  return expires_at && dateOf(expires_at) < new Date() ? 'expired' : 'active';
}

async function create(entries: Entries) {
  const fields = { name: entries.text('name'), scope: entries.text('scope') };
  showSecret('Your new token', (await write<CreatedToken>('POST', '/v1/admin/tokens', fields)).token);
}

export function Tokens() {
  const ownId = useSession().identity?.token.id;
  const list = useLoad<TokensPage>('/v1/admin/tokens', {
    limit: PAGE_ROWS,
    cursor: usePlace().params.cursor,
  });
  const opener = (
    <Opener primary label="Create a token">
      <Form submit="Create" onSubmit={create}>
        <Field required name="name" label="Name" hint="The audit log shows it." />
        <Field name="scope" label="Scope" options={['read', 'write', 'admin']} />
      </Form>
    </Opener>
  );
  const revoke = ({ id, name }: Token) => (
    <Action
      label="Revoke"
      confirm={`Whatever uses ${name} will be refused from now on.`}
      run={() => write('DELETE', `/v1/admin/tokens/${id}`)}
      done="Revoked."
    />
  );
  return (
    <Page
      title="Tokens"
      about="Give each program its own, with the least scope that it needs."
      actions={opener}
    >
      <Loaded from={list}>
        {({ tokens }) => (
          <Table
            rows={tokens}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Token',
                cell: ({ id, name }) => (
                  <Named name={name} note={id === ownId ? 'You are using this one' : null} />
                ),
              },
              { title: 'Scope', cell: ({ scope }) => <Badge state={scope} /> },
              { title: 'Created', cell: (token) => <Time at={token.created_at} /> },
              { title: 'Last used', cell: (token) => <Time at={token.last_used_at} /> },
              { title: 'Expires', cell: (token) => <Time at={token.expires_at} /> },
              { title: 'State', cell: (token) => <Badge state={stateOf(token)} /> },
              {
                title: '',
                cell: (token) => token.id !== ownId && stateOf(token) === 'active' && revoke(token),
              },
            ]}
          />
        )}
      </Loaded>
      <CursorPager next={list.cursor} />
    </Page>
  );
}
