// The rules for making and changing an agent's record. No I/O.

import type { AgentStatus } from '#lib/api/registry-feed';
import { authoriseOwner, hasScope } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { eventOf, now } from '../audit.js';
import { auditedChange, changedFields, isSame } from '../store/edit.js';
import type { Change } from '../store/save.js';
import { masked, unmasked } from '../store/show.js';
import { probedUrl } from './health.js';
import { type AgentRecord, statusOf } from './record.js';
import { fieldsOf } from './view.js';

export const defaults = () =>
  ({
    version: '1.0.0',
    protocols: ['A2A'],
    capabilities: [],
    tags: [],
    hosting: 'referenced',
    endpoint_url: null,
    auth_type: 'none',
    auth_header: null,
    health_url: null,
    health_expected_status: null,
    proxy_enabled: false,
    proxy_timeout_ms: 30_000,
    proxy_access: 'public',
    grants: [],
    lifecycle: 'active',
    health: 'unknown',
    is_reported_down: false,
    is_builtin: false,
    agent_key: null,
    source_url: null,
    card: null,
    updated_at: now(),
  }) satisfies Partial<AgentRecord>;

type Urls = (string | null | undefined)[];

const originsOf = (urls: Urls): string[] => [
  ...new Set(urls.flatMap((url) => (url ? new URL(url).origin : []))),
];

/** The origins that this caller grants by typing these URLs. */
export const grantsFor = (call: Call, typed: Urls): string[] =>
  hasScope(call, 'admin') ? originsOf(typed) : [];

export function authoriseChange(call: Call, agent: AgentRecord): void {
  authoriseOwner(call, agent);
  if (agent.is_builtin) throw new Refusal(403, 'a built-in agent cannot be changed or deleted');
}

/** What setting `status` means for the two things that it is derived from. */
export function stateFor(
  status: AgentStatus | undefined,
  health: AgentRecord['health'],
): Partial<AgentRecord> {
  if (status === undefined) return {};
  if (status === 'inactive') return { lifecycle: 'deactivated' };
  if (status === 'degraded') return { lifecycle: 'active', health: 'degraded' };
  return { lifecycle: 'active', health: health === 'up' ? 'up' : 'unknown' };
}

export function creation(call: Call, after: AgentRecord, via: string | undefined): Change<AgentRecord> {
  const { id, name, provider } = after;
  const how = via ? { via } : { status: statusOf(after) };
  return { after, event: eventOf(call, 'agent.create', id, null, { name, provider, ...how }) };
}

/** The change that these fields make, with its audit row, or none if they make none. */
export function update(call: Call, before: AgentRecord, fields: Partial<AgentRecord>): Change<AgentRecord>[] {
  const after = { ...before, ...fields };
  const inUse = originsOf([after.endpoint_url, after.health_url, after.source_url]);
  after.grants = inUse.filter((origin) => after.grants.includes(origin));
  if (probedUrl(after) !== probedUrl(before) && after.health === before.health) after.health = 'unknown';
  if (isSame(before, after)) return [];

  after.updated_at = fields.updated_at ?? now();
  const changed = Object.keys(changedFields(fieldsOf(before, unmasked), fieldsOf(after, unmasked)));
  const states = auditedChange(fieldsOf(before, masked), fieldsOf(after, masked), changed);
  return [{ before, after, event: eventOf(call, 'agent.update', after.id, ...states) }];
}
