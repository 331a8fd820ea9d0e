// The registry's side of the proxy: who may call whom, and what came of it. The gateway carries the bytes.

import type { ProxyOff } from '#lib/api/invocations';
import { authorise, authoriseOwner } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Empty, Ref } from '#proto/common/v1/common';
import type { Admission, Invocation } from '#proto/registry/v1/invocations';
import { reportHealth } from '../agents/health.js';
import { type AgentRecord, statusOf } from '../agents/record.js';
import { masked } from '../store/show.js';
import type { InvocationContext } from './context.js';

export async function admitCall(
  { agents, settings }: InvocationContext,
  { id }: Ref,
  call: Call,
): Promise<Admission> {
  const agent = await agents.get(id);
  if (!agent.proxy_enabled) return { proxyOffJson: JSON.stringify(proxyOff(agent, publicUrl(settings))) };
  if (agent.proxy_access === 'token') authorise(call, 'read');
  if (agent.proxy_access === 'owner') authoriseOwner(call, agent);
  if (statusOf(agent) === 'inactive') throw new Refusal(503, 'this agent is inactive');
  if (!agent.endpoint_url) throw new Refusal(502, 'this agent has no endpoint_url');

  const headers = { none: undefined, apikey: agent.auth_header || 'X-API-Key', oauth: 'Authorization' };
  return {
    target: {
      agentId: agent.id,
      url: agent.endpoint_url,
      grants: agent.grants,
      timeoutMs: agent.proxy_timeout_ms,
      credentialHeader: headers[agent.auth_type],
      credentialPrefix: agent.auth_type === 'oauth' ? 'Bearer ' : '',
      isDegraded: agent.health === 'degraded',
    },
  };
}

function proxyOff({ id, endpoint_url, proxy_access }: AgentRecord, hallUrl: string): ProxyOff {
  return {
    error: 'the proxy is off for this agent: its owner can set proxy_enabled',
    hint: `Call the agent yourself, then POST the outcome to /agents/${id}/report`,
    sdk_docs: `${hallUrl}/llms.txt`,
    endpoint_url: proxy_access === 'public' ? masked(endpoint_url) : null,
  };
}

export async function recordCall(context: InvocationContext, invocation: Invocation): Promise<Empty> {
  const { id, agentId, status, wasDegraded } = invocation;
  await context.append({
    id,
    agent_id: agentId,
    mode: 'proxy',
    status,
    authenticated: true,
    latency_ms: invocation.latencyMs,
    payload_size: invocation.requestSize,
    response_size: invocation.responseSize,
    error_msg: invocation.errorMsg,
    caller_id: invocation.callerId,
  });
  if (wasDegraded && status === 'success' && (await context.agents.find(agentId))?.health === 'degraded') {
    await reportHealth(context, [{ id: agentId, health: 'up' }]);
  }
  return {};
}
