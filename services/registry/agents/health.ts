import { Health } from '#lib/api/registry-feed';
import { ownCall } from '#lib/runtime/rpc/contract';
import type { HealthChange } from '#proto/registry/v1/registry';
import { eventOf } from '../audit.js';
import type { Context } from '../context.js';
import { type Change, save } from '../store/save.js';
import { type AgentRecord, agentKind, statusOf } from './record.js';

const MAX_ERROR_CHARS = 500;

export const probedUrl = ({ health_url, endpoint_url }: AgentRecord): string | null =>
  health_url ?? endpoint_url;

/** Sets agents' health, and leaves their lifecycle alone. The last word on an agent wins. */
export function reportHealth(context: Context, reports: HealthChange[]): Promise<void> {
  const byId = new Map(reports.map((report) => [report.id, report]));
  return context.db.transaction(async (tx) => {
    const agents = await context.agents.lockAll(tx, [...byId.keys()]);
    await save(
      context,
      tx,
      agentKind,
      agents.flatMap((agent) => changeOf(agent, byId.get(agent.id)) ?? []),
    );
  });
}

function changeOf(before: AgentRecord, report: HealthChange | undefined): Change<AgentRecord> | undefined {
  const isOutdated = report?.url !== undefined && report.url !== probedUrl(before);
  if (!report || isOutdated || before.lifecycle !== 'active' || report.health === before.health)
    return undefined;

  const health = Health.parse(report.health);
  const isDown = health === 'unknown' ? before.is_reported_down : health === 'down';
  const after = { ...before, health, is_reported_down: isDown };
  if (isDown === before.is_reported_down) return { before, after };
  const stateOf = (agent: AgentRecord) => ({
    name: agent.name,
    status: statusOf(agent),
    health: agent.health,
  });
  const error = report.error?.slice(0, MAX_ERROR_CHARS).replaceAll('\0', '').toWellFormed();
  const action = isDown ? 'agent.down' : 'agent.up';
  return {
    before,
    after,
    event: eventOf(ownCall(), action, before.id, stateOf(before), { ...stateOf(after), error }),
  };
}
