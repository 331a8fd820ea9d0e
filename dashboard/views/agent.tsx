import type { Timeseries } from '#lib/api/metrics';
import type { NetworkAgent } from '#lib/api/network';
import type { Agent } from '#lib/api/registry-agents';
import { duration } from '../core/format.js';
import { write } from '../core/hall.js';
import { usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { useLoad } from '../core/use-load.js';
import { AgentFigures, ChecksCard, RecentCalls } from '../parts/agent-activity.js';
import { CardButton } from '../parts/agent-card.js';
import { AgentButtons } from '../parts/agent-form.js';
import { AgentBadge } from '../parts/agent-state.js';
import { CallsChart, LatencyChart } from '../parts/call-charts.js';
import { Key } from '../parts/key.js';
import { Standing } from '../parts/standing.js';
import { Action } from '../ui/actions.js';
import { HoursChoice } from '../ui/filters.js';
import { Card, Facts, Loaded, Page } from '../ui/layout.js';
import { Badge, Tags, Time, WebLink } from '../ui/text.js';

function Buttons({ agent }: { agent: Agent }) {
  const path = `/v1/agents/${agent.id}`;
  const isMine = useSession().mayChange(agent) && !agent.is_builtin;
  const isListed = agent.lifecycle !== 'deleted';
  return (
    <>
      <AgentBadge agent={agent} />
      <CardButton agent={agent} />
      {isMine && <AgentButtons agent={agent} />}
      {isMine && agent.source_url && (
        <Action
          label="Refresh"
          run={() => write('POST', `${path}/refresh`)}
          done="Its card was read again."
        />
      )}
      {isMine && isListed && (
        <Action
          label="Delete"
          confirm={`${agent.name} will leave every list. Activating it brings it back.`}
          run={() => write('DELETE', path)}
          done="Deleted."
        />
      )}
    </>
  );
}

function Profile({ agent }: { agent: Agent }) {
  const { id, agent_key: key } = agent;
  const timeseries = useLoad<Timeseries>('/v1/metrics/timeseries', {
    agent_id: id,
    hours: usePlace().params.hours,
  });
  // An owner can name anybody's key. Its standing is this agent's only if the key agrees.
  const isLinked =
    useLoad<NetworkAgent>(key ? `/api/agents/${key}` : undefined).data?.profile?.registry_id === id;
  return (
    <Page title={agent.name} about={agent.description} actions={<Buttons agent={agent} />}>
      <AgentFigures id={id} />
      <div class="columns">
        <Card title="Details">
          <Facts
            of={{
              Id: <code>{id}</code>,
              Provider: agent.provider,
              Version: `${agent.version} · ${agent.hosting}`,
              Endpoint: <WebLink url={agent.endpoint_url} />,
              Capabilities: <Tags of={agent.capabilities} max={100} />,
              Protocols: <Tags of={agent.protocols} />,
              Tags: <Tags of={agent.tags} max={100} />,
              Authentication: [agent.auth_type, agent.auth_header].filter(Boolean).join(' · '),
              Proxy: agent.proxy_enabled
                ? `on · ${agent.proxy_access} · ${duration(agent.proxy_timeout_ms)} limit`
                : 'off',
              ...(agent.source_url && { 'Imported from': <WebLink url={agent.source_url} /> }),
              ...(agent.card_signature && { 'Card signature': <Badge state={agent.card_signature} /> }),
              ...(key && { [isLinked ? 'Network key' : 'Unconfirmed key']: <Key id={key} /> }),
              Registered: <Time at={agent.created_at} />,
            }}
          />
        </Card>
        <ChecksCard id={id} />
      </div>
      <div class="row">
        <HoursChoice />
      </div>
      <div class="columns">
        <CallsChart from={timeseries} />
        <LatencyChart from={timeseries} />
      </div>
      {key && isLinked && <Standing id={key} />}
      <RecentCalls id={id} />
    </Page>
  );
}

export const AgentPage = ({ id }: { id: string }) => (
  <Loaded from={useLoad<Agent>(`/v1/agents/${id}`)}>{(agent) => <Profile agent={agent} />}</Loaded>
);
