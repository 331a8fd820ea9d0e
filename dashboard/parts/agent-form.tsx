import type { Agent } from '#lib/api/registry-agents';
import { Opener } from '../ui/actions.js';
import { Checkbox, type Entries, Field, Form } from '../ui/form.js';
import { Activation, create, RecordForm } from './record-form.js';

const fieldsOf = (entries: Entries) => ({
  name: entries.text('name'),
  provider: entries.text('provider'),
  description: entries.text('description'),
  endpoint_url: entries.optional('endpoint_url'),
  version: entries.text('version'),
  hosting: entries.text('hosting'),
  capabilities: entries.list('capabilities'),
  protocols: entries.list('protocols'),
  tags: entries.list('tags'),
  auth_type: entries.text('auth_type'),
  auth_header: entries.optional('auth_header'),
  proxy_enabled: entries.data.has('proxy_enabled'),
  proxy_timeout_ms: Number(entries.text('proxy_timeout_ms')),
  proxy_access: entries.text('proxy_access'),
  health_url: entries.optional('health_url'),
  health_expected_status: Number(entries.text('health_expected_status')) || null,
  agent_key: entries.optional('agent_key'),
});

export const AgentForm = ({ agent }: { agent?: Agent }) => (
  <RecordForm collection="agents" id={agent?.id} read={fieldsOf}>
    <Field half required name="name" label="Name" initial={agent?.name} />
    <Field half required name="provider" label="Provider" initial={agent?.provider} />
    <Field
      required
      name="description"
      label="Description"
      rows={3}
      initial={agent?.description}
      hint="20 characters or more. Search reads it."
    />
    <Field
      name="endpoint_url"
      label="Endpoint"
      type="url"
      placeholder="https://"
      initial={agent?.endpoint_url}
    />
    <Field
      name="capabilities"
      label="Capabilities"
      initial={agent?.capabilities.join(', ')}
      hint="With commas between, as are protocols and tags."
    />
    <Field half name="protocols" label="Protocols" initial={agent?.protocols.join(', ') ?? 'A2A'} />
    <Field half name="tags" label="Tags" initial={agent?.tags.join(', ')} />
    <Field half name="version" label="Version" initial={agent?.version ?? '1.0.0'} />
    <Field half name="hosting" label="Hosting" options={['referenced', 'hosted']} initial={agent?.hosting} />

    <h3>Proxy</h3>
    <Checkbox
      name="proxy_enabled"
      label="Let callers reach it through the hall"
      initial={agent?.proxy_enabled === 1}
    />
    <Field
      half
      name="proxy_access"
      label="Who may call"
      options={['public', 'token', 'owner']}
      initial={agent?.proxy_access}
    />
    <Field
      half
      required
      name="proxy_timeout_ms"
      label="Time limit, in ms"
      type="number"
      min={100}
      max={600_000}
      initial={agent?.proxy_timeout_ms ?? 30_000}
    />
    <Field
      half
      name="auth_type"
      label="Its authentication"
      options={['none', 'apikey', 'oauth']}
      initial={agent?.auth_type}
    />
    <Field
      half
      name="auth_header"
      label="API key header"
      placeholder="X-API-Key"
      initial={agent?.auth_header}
    />

    <h3>Health and standing</h3>
    <Field half name="health_url" label="Health URL" type="url" initial={agent?.health_url} />
    <Field
      half
      name="health_expected_status"
      label="Expected status"
      type="number"
      min={100}
      max={599}
      initial={agent?.health_expected_status}
    />
    <Field
      name="agent_key"
      label="Network key"
      initial={agent?.agent_key}
      hint="The two are linked once that key's profile gives this agent's id as registry_id."
    />
  </RecordForm>
);

export function ImportAgentForm() {
  const sourceOf = (entries: Entries) =>
    entries.text('card').startsWith('{') ? { card: entries.json('card') } : { url: entries.text('card') };
  return (
    <Form submit="Import" onSubmit={async (entries) => create('agents', '/import', sourceOf(entries))}>
      <Field
        required
        name="card"
        label="Address or card"
        rows={6}
        hint="The agent's site, its card's address, or the card's JSON."
      />
    </Form>
  );
}

export const AgentButtons = ({ agent }: { agent: Agent }) => (
  <>
    <Opener label="Edit" title={`Edit ${agent.name}`}>
      <AgentForm agent={agent} />
    </Opener>
    <Activation collection="agents" id={agent.id} isActive={agent.lifecycle === 'active'} />
  </>
);
