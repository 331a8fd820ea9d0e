import type { McpServer } from '#lib/api/registry-mcp';
import { Opener } from '../ui/actions.js';
import { type Entries, Field, Form } from '../ui/form.js';
import { Activation, create, RecordForm } from './record-form.js';

export const TRANSPORTS = ['stdio', 'http', 'sse'];

const fieldsOf = (entries: Entries) => ({
  name: entries.text('name'),
  transport: entries.text('transport'),
  description: entries.text('description'),
  category: entries.optional('category'),
  author: entries.optional('author'),
  config_url: entries.optional('config_url'),
  package_url: entries.optional('package_url'),
  tools: entries.text('tools') ? entries.json('tools') : [],
});

export const McpForm = ({ server }: { server?: McpServer }) => (
  <RecordForm collection="mcp" id={server?.id} read={fieldsOf}>
    <Field half required name="name" label="Name" initial={server?.name} />
    <Field half name="transport" label="Transport" options={TRANSPORTS} initial={server?.transport} />
    <Field required name="description" label="Description" rows={3} initial={server?.description} />
    <Field half name="category" label="Category" initial={server?.category} />
    <Field half name="author" label="Author" initial={server?.author} />
    <Field half name="config_url" label="Configuration URL" type="url" initial={server?.config_url} />
    <Field half name="package_url" label="Package URL" type="url" initial={server?.package_url} />
    <Field
      name="tools"
      label="Tools"
      rows={4}
      initial={server && JSON.stringify(server.tools, null, 2)}
      hint='A JSON array, such as [{"name": "query", "description": "Runs SQL"}]'
    />
  </RecordForm>
);

export const ImportMcpForm = () => (
  <Form submit="Import" onSubmit={async (entries) => create('mcp', '/import', entries.json('server.json'))}>
    <Field required name="server.json" label="The text of a server.json" rows={10} />
  </Form>
);

export const McpButtons = ({ server }: { server: McpServer }) => (
  <>
    <Opener label="Edit" title={`Edit ${server.name}`}>
      <McpForm server={server} />
    </Opener>
    <Activation collection="mcp" id={server.id} isActive={server.status === 'active'} />
  </>
);
