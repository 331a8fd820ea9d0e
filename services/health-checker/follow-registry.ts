import type { AgentSnapshot } from '#lib/api/registry-feed';
import type { Transaction } from '#lib/runtime/database/database';
import { Follower } from '#lib/runtime/feed/follower';
import { storedSink } from '#lib/runtime/feed/stored-sink';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedPage } from '#proto/common/v1/common';
import type { Target } from './probe.js';
import { scheduleRefreshes } from './refresh-cards.js';

export function followRegistry(runtime: ServiceRuntime<'registry'>, wakeProbes: () => void): Follower {
  const { db, services, settings } = runtime;

  async function apply(tx: Transaction, { entries }: FeedPage): Promise<void> {
    if (entries.length === 0) return;
    const snapshots = entries.map(({ json }): AgentSnapshot => JSON.parse(json));
    const agents = [...new Map(snapshots.map((agent) => [agent.id, agent])).values()];
    await Promise.all([
      saveAgents(tx, agents),
      scheduleRefreshes(tx, agents, settings.CARD_REFRESH_INTERVAL),
    ]);
    tx.afterCommit(wakeProbes);
  }

  const sink = storedSink(db, { schema: 'health_checker', name: 'registry', apply });
  return new Follower(
    { feed: 'registry', types: ['agent'], read: services.registry.readFeed, sink },
    runtime,
  );
}

function targetOf(agent: AgentSnapshot): Target | null {
  const url = agent.health_url ?? agent.endpoint_url;
  if (url === null || agent.is_builtin || agent.lifecycle !== 'active') return null;
  return { url, expectedStatus: agent.health_expected_status, grants: agent.grants };
}

function saveAgents(tx: Transaction, agents: AgentSnapshot[]): Promise<unknown> {
  const rows = JSON.stringify(
    agents.map((agent) => {
      const { id, name, lifecycle, health } = agent;
      return { id, name, lifecycle, registry_state: health, target: targetOf(agent) };
    }),
  );
  // An agent starts afresh when its target changes, or when the registry forgets its health.
  // Clearing the lease discards the result of a probe that is under way.
  const isFresh = `agent.target IS DISTINCT FROM excluded.target
    OR (excluded.registry_state = 'unknown' AND agent.registry_state <> 'unknown')`;
  const resets = ['lane', 'due_at', 'lease', 'state', 'failures', 'refusal'].map(
    (column) => `${column} = CASE WHEN ${isFresh} THEN excluded.${column} ELSE agent.${column} END`,
  );
  return tx.query(
    `INSERT INTO health_checker.agents AS agent (id, name, lifecycle, registry_state, target, state, lane, due_at)
     SELECT id, name, lifecycle, registry_state, target, registry_state, 'new', CASE WHEN target IS NOT NULL THEN now() END
     FROM json_populate_recordset(NULL::health_checker.agents, $1) ORDER BY id COLLATE "C"
     ON CONFLICT (id) DO UPDATE SET name = excluded.name, lifecycle = excluded.lifecycle,
       registry_state = excluded.registry_state, target = excluded.target, ${resets}`,
    [rows],
  );
}
