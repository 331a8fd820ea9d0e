import { randomUUID } from 'node:crypto';
import { Report, type Reported } from '#lib/api/invocations';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { authorise, owns } from '#lib/runtime/principal';
import { TokenBucket } from '#lib/runtime/rate-limit';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { ReportRequest } from '#proto/registry/v1/invocations';
import { masked } from '../store/show.js';
import type { InvocationContext } from './context.js';
import { MAX_TEXT_CHARS } from './store.js';

const URL_IN_TEXT = /(https?:\/\/)(?:[^\s/?#]*@)?(\S*)/gi;
/** Python's requests, for one, quotes only the path and the query. */
const QUERY_IN_TEXT = /\?[^\s?=]+=\S*/g;

/** HTTP clients quote the URL in their errors, with its credentials and query. */
const maskUrls = (text: string): string =>
  text
    .replace(URL_IN_TEXT, (_url, scheme, rest) => scheme + masked(rest))
    .replace(QUERY_IN_TEXT, (query) => `${masked(query)}`);

/** Stores what a caller says of a call that it made itself. */
export function reporter({ agents, append, settings }: InvocationContext) {
  const { REPORT_RATE_LIMIT: perMinute, REPORTS_NEED_TOKEN } = settings;
  const quota = perMinute > 0 ? new TokenBucket(perMinute, 60_000 / perMinute) : undefined;

  function charge({ principal, address }: Call): void {
    // By user where there is one, since each sign-in gives a new token.
    const retryAfterSeconds = quota?.take(principal?.userId ?? principal?.tokenId ?? address);
    if (!retryAfterSeconds) return;
    throw new Refusal(429, `more than ${perMinute} reports a minute (REPORT_RATE_LIMIT)`, {
      retryAfterSeconds,
    });
  }

  return async ({ agentId, body, callerId }: ReportRequest, call: Call): Promise<Document> => {
    if (REPORTS_NEED_TOKEN) authorise(call, 'read');
    const agent = await agents.get(agentId);
    if (!owns(call, agent)) charge(call);
    const { request_size, latency_ms, error_msg, ...rest } = readBody(Report, body);
    const id = randomUUID();
    await append({
      ...rest,
      id,
      agent_id: agent.id,
      mode: 'sdk',
      authenticated: call.principal !== undefined,
      latency_ms: Math.round(latency_ms),
      payload_size: request_size,
      // The margin lets a long URL be masked before it is cut.
      error_msg: error_msg && maskUrls(error_msg.slice(0, 8 * MAX_TEXT_CHARS)),
      caller_id: callerId,
    });
    return document<Reported>({ ok: true, invocation_id: id });
  };
}
