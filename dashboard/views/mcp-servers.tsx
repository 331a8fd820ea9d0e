import type { z } from 'zod';
import type { McpServers as McpServersPage } from '#lib/api/registry-mcp';
import { count } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { ImportMcpForm, McpButtons, McpForm, TRANSPORTS } from '../parts/mcp-form.js';
import { SignInToAdd } from '../parts/sign-in.js';
import { Opener } from '../ui/actions.js';
import { anyOf, Choice, TextFilter, Toggle } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { Named, NumberPager, Table } from '../ui/table.js';
import { Badge, Tags } from '../ui/text.js';

export function McpServers() {
  const { transport, category, mine, page } = usePlace().params;
  const { identity, mayWrite, mayChange } = useSession();
  // Whoever can deactivate a server must be able to find it again.
  const status = mayWrite ? 'all' : 'active';
  const list = useLoad<z.infer<typeof McpServersPage>>('/v1/mcp', {
    transport,
    category,
    mine,
    status,
    page,
    limit: PAGE_ROWS,
  });
  const actions = (
    <>
      <Opener label="Import a server.json">
        <ImportMcpForm />
      </Opener>
      <Opener primary label="Add a server">
        <McpForm />
      </Opener>
    </>
  );
  return (
    <Page
      title="MCP servers"
      about="Tools that agents and editors can find here."
      actions={mayWrite ? actions : <SignInToAdd />}
    >
      <div class="row">
        <TextFilter param="category" label="Category" />
        <Choice param="transport" label="Transport" options={anyOf('Any transport', TRANSPORTS)} />
        {identity?.user && <Toggle param="mine" label="Mine only" />}
      </div>
      <Loaded from={list}>
        {({ servers, ...paging }) => (
          <>
            <Table
              rows={servers}
              keyOf={({ id }) => id}
              empty={
                <Empty title="No servers to show" command="guildhall register server.json">
                  Add one here, or from a terminal.
                </Empty>
              }
              columns={[
                {
                  title: 'Server',
                  cell: ({ id, name, description }) => (
                    <Named name={name} href={linkTo(`mcp/${id}`)} note={description} />
                  ),
                },
                { title: 'Transport', cell: (server) => <Tags of={[server.transport]} /> },
                { title: 'Category', cell: (server) => server.category },
                { title: 'Author', cell: (server) => server.author },
                { title: 'Tools', numeric: true, cell: (server) => count(server.tools.length) },
                { title: 'Status', cell: (server) => <Badge state={server.status} /> },
                { title: '', cell: (server) => mayChange(server) && <McpButtons server={server} /> },
              ]}
            />
            <NumberPager {...paging} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
