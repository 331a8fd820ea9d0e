import type { z } from 'zod';
import type { AgentMatches } from '#lib/api/directory';
import type { AgentMetrics } from '#lib/api/metrics';
import type { Agent, Agents as AgentsPage } from '#lib/api/registry-agents';
import { count, duration, NOTHING } from '../core/format.js';
import { linkTo, usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { PAGE_ROWS, useLoad } from '../core/use-load.js';
import { CardButton } from '../parts/agent-card.js';
import { AgentButtons, AgentForm, ImportAgentForm } from '../parts/agent-form.js';
import { AgentBadge } from '../parts/agent-state.js';
import { SignInToAdd } from '../parts/sign-in.js';
import { Opener } from '../ui/actions.js';
import { anyOf, Choice, TextFilter, Toggle } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { Named, NumberPager, Table } from '../ui/table.js';
import { Tags } from '../ui/text.js';

interface Row {
  agent: Agent;
  score?: number;
}

function Traffic({ id }: { id: string }) {
  const calls = useLoad<AgentMetrics>(`/v1/metrics/agents/${id}`).data?.invocations;
  if (!calls?.last_24h) return <span class="muted">{NOTHING}</span>;
  return (
    <span>
      {count(calls.last_24h)} <small>· {duration(calls.avg_latency_ms)}</small>
    </span>
  );
}

function AgentTable({ rows }: { rows: Row[] }) {
  const { mayChange } = useSession();
  const scoreColumn = { title: 'Score', numeric: true, cell: ({ score }: Row) => score?.toFixed(2) };
  return (
    <Table
      rows={rows}
      keyOf={({ agent }) => agent.id}
      empty={<Empty title="No agent matches">Clear the filters, or register one.</Empty>}
      columns={[
        {
          title: 'Agent',
          cell: ({ agent }) => (
            <Named name={agent.name} href={linkTo(`agents/${agent.id}`)} note={agent.description} />
          ),
        },
        { title: 'Provider', cell: ({ agent }) => agent.provider },
        { title: 'Protocols', cell: ({ agent }) => <Tags of={agent.protocols} max={3} /> },
        { title: 'Status', cell: ({ agent }) => <AgentBadge agent={agent} /> },
        ...(rows[0]?.score === undefined ? [] : [scoreColumn]),
        { title: '24 h calls · latency', numeric: true, cell: ({ agent }) => <Traffic id={agent.id} /> },
        {
          title: '',
          cell: ({ agent }) => (
            <>
              <CardButton agent={agent} />
              {mayChange(agent) && !agent.is_builtin && <AgentButtons agent={agent} />}
            </>
          ),
        },
      ]}
    />
  );
}

export function Agents() {
  const { q, status, mine, deleted, page } = usePlace().params;
  const { identity, mayWrite } = useSession();
  const list = useLoad<z.infer<typeof AgentsPage>>(q ? undefined : '/v1/agents', {
    status,
    mine,
    deleted,
    page,
    limit: PAGE_ROWS,
  });
  const matches = useLoad<z.infer<typeof AgentMatches>>(q && '/v1/agents/search', {
    q,
    status,
    limit: PAGE_ROWS,
  });
  const actions = (
    <>
      <Opener label="Import a card">
        <ImportAgentForm />
      </Opener>
      <Opener primary label="Add an agent">
        <AgentForm />
      </Opener>
    </>
  );
  return (
    <Page
      title="Agents"
      about="Registered by their owners, and checked by the hall."
      actions={mayWrite ? actions : <SignInToAdd />}
    >
      <div class="row">
        <TextFilter param="q" label="Search agents" />
        <Choice
          param="status"
          label="Status"
          options={anyOf('Any status', ['active', 'degraded', 'inactive'])}
        />
        {identity?.user && !q && <Toggle param="mine" label="Mine only" />}
        {mayWrite && !q && <Toggle param="deleted" label="Deleted" />}
      </div>
      {q ? (
        <Loaded from={matches}>{({ results }) => <AgentTable rows={results} />}</Loaded>
      ) : (
        <Loaded from={list}>
          {({ agents, ...paging }) => (
            <>
              <AgentTable rows={agents.map((agent) => ({ agent }))} />
              <NumberPager {...paging} />
              {paging.total === 1 && agents[0]?.is_builtin === 1 && (
                <Empty
                  title="Register your first agent"
                  command="guildhall register https://your-agent.example"
                >
                  Add it here, import its A2A card, ask Connect, or use a terminal.
                </Empty>
              )}
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
