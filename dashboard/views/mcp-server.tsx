import type { McpServer } from '#lib/api/registry-mcp';
import { asFields, asText } from '#lib/protocol/content';
import { usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { McpButtons } from '../parts/mcp-form.js';
import { Card, Empty, Facts, Loaded, Page } from '../ui/layout.js';
import { NumberPager, Table } from '../ui/table.js';
import { Badge, Time, WebLink } from '../ui/text.js';

/** A tool is any JSON value: most often a name, or an object with one. */
function Tools({ tools }: { tools: unknown[] }) {
  const page = Math.max(1, Number.parseInt(usePlace().params.page ?? '', 10) || 1);
  return (
    <Card title="Tools">
      <Table
        rows={[...tools.entries()].slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)}
        keyOf={([index]) => index}
        empty={<Empty title="No tools are listed">Its owner can add them with Edit.</Empty>}
        columns={[
          { title: 'Name', cell: ([, tool]) => <code>{asText(asFields(tool).name ?? tool)}</code> },
          { title: 'Description', cell: ([, tool]) => asText(asFields(tool).description) },
        ]}
      />
      <NumberPager total={tools.length} page={page} limit={PAGE_ROWS} />
    </Card>
  );
}

export function McpServerPage({ id }: { id: string }) {
  const { mayChange } = useSession();
  return (
    <Loaded from={useLoad<McpServer>(`/v1/mcp/${id}`)}>
      {(server) => (
        <Page
          title={server.name}
          about={server.description}
          actions={mayChange(server) && <McpButtons server={server} />}
        >
          <Card title="Details">
            <Facts
              of={{
                Status: <Badge state={server.status} />,
                'Registry name': <code>{server.registry_name}</code>,
                Version: server.version,
                Transport: server.transport,
                Category: server.category,
                Author: server.author,
                Configuration: <WebLink url={server.config_url} />,
                Package: <WebLink url={server.package_url} />,
                Registered: <Time at={server.created_at} />,
              }}
            />
          </Card>
          <Tools tools={server.tools} />
        </Page>
      )}
    </Loaded>
  );
}
