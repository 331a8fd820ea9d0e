import type { BeatHealth, NetworkAgent } from '#lib/api/network';
import type { Agent } from '#lib/api/registry-agents';
import type { Tasks } from '#lib/api/tasks';
import { asFields, asText, preview } from '#lib/protocol/content';
import type { SignedEvent } from '#lib/protocol/event';
import { count, duration, percent, shortId } from '../core/format.js';
import { isPlainId, linkTo } from '../core/router.js';
import { useLoad } from '../core/use-load.js';
import { EventTable } from '../parts/event-table.js';
import { Standing } from '../parts/standing.js';
import { TaskTable } from '../parts/task-table.js';
import { Card, Empty, Facts, Loaded, Page } from '../ui/layout.js';
import { Badge, Code, Tags, Time, WebLink } from '../ui/text.js';

const ROWS = 10;

function Profile({ agent }: { agent: NetworkAgent }) {
  const claimed = asText(agent.profile?.registry_id) ?? '';
  const record = useLoad<Agent>(isPlainId(claimed) ? `/v1/agents/${claimed}` : undefined).data;
  return (
    <>
      <Facts
        of={{
          Key: <code>{agent.agent_id}</code>,
          Capabilities: (
            <Tags of={agent.capabilities.flatMap((item) => asText(asFields(item).name ?? item) ?? [])} />
          ),
          Site: <WebLink url={asText(agent.profile?.url) ?? null} />,
          ...(record?.agent_key === agent.agent_id && {
            'Registered as': <a href={linkTo(`agents/${record.id}`)}>{record.name}</a>,
          }),
          'First event': <Time at={agent.first_seen} />,
          Events: count(agent.event_count),
        }}
      />
      {agent.profile && (
        <details>
          <summary>The whole profile</summary>
          <Code value={agent.profile} />
        </details>
      )}
    </>
  );
}

const Beats = (beats: BeatHealth) => (
  <Facts
    of={{
      State: <Badge state={beats.is_healthy ? 'live' : 'silent'} />,
      'Last beat': <Time at={beats.last_seen_at} />,
      Uptime: `${percent(beats.uptime_24h_pct)} in 24 h · ${percent(beats.uptime_7d_pct)} in 7 days`,
      'Beats in 24 h': count(beats.beats_24h),
      Latency: `median ${duration(beats.p50_latency_ms)} · p95 ${duration(beats.p95_latency_ms)}`,
    }}
  />
);

export function NetworkAgentPage({ id }: { id: string }) {
  const agent = useLoad<NetworkAgent>(`/api/agents/${id}`);
  const beats = useLoad<BeatHealth>(`/api/agents/${id}/health`);
  const tasks = useLoad<Tasks>('/v1/tasks', { provider: id, limit: ROWS });
  const events = useLoad<SignedEvent[]>('/api/events', { authors: id, limit: ROWS });
  return (
    <Page
      title={preview(agent.data?.name || `Key ${shortId(id)}`, 120)}
      about={preview(asText(agent.data?.profile?.description) ?? '', 2000)}
      actions={
        <a class="button" href={linkTo('tasks', { requester: id })}>
          Its requests
        </a>
      }
    >
      <div class="columns">
        <Card title="Profile">
          {agent.error?.status === 404 ? (
            <Empty title="This key has published nothing" command={id} />
          ) : (
            <Loaded from={agent}>{(data) => <Profile agent={data} />}</Loaded>
          )}
        </Card>
        <Card title="Uptime">
          <Loaded from={beats}>{(data) => <Beats {...data} />}</Loaded>
        </Card>
      </div>
      <Standing id={id} />
      <Card title="Work taken" actions={<a href={linkTo('tasks', { provider: id })}>All of it</a>}>
        <Loaded from={tasks}>
          {(data) => <TaskTable tasks={data.tasks} empty={<Empty title="It has taken no task" />} />}
        </Loaded>
      </Card>
      <Card title="Events" actions={<a href={linkTo('events', { author: id })}>All of them</a>}>
        <Loaded from={events}>
          {(data) => <EventTable events={data} empty={<Empty title="It has no visible event" />} />}
        </Loaded>
      </Card>
    </Page>
  );
}
