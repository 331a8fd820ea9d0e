// POST /agents/:id/a2a: the caller's bytes go to the agent, and the agent's come back.

import { Refusal } from '#lib/runtime/refusal';
import type { Exchange, Result } from './exchange.js';
import { isError, isOk } from './failures.js';
import { headersToAgent } from './headers.js';
import type { AgentProxy } from './proxy.js';
import { jsonIn, member } from './verdict.js';

/** The methods that give an agent work, from 1.0 back to 0.1. Asking after a task is not an invocation. */
const SENDS: unknown[] = [
  'SendMessage',
  'SendStreamingMessage',
  'message/send',
  'message/stream',
  'tasks/send',
  'tasks/sendSubscribe',
];

export async function carryA2a(
  proxy: AgentProxy,
  exchange: Exchange,
  body: Buffer,
  version?: string,
): Promise<void> {
  const { res, call, target } = exchange;
  const headers = headersToAgent(res.req, call, target);
  if (version) headers['a2a-version'] ??= version;
  const result = await exchange.run(proxy.forward, { headers, body });
  try {
    if (result.kind === 'stream') exchange.endStream(result);
    else reply(exchange, result);
  } finally {
    // The caller is promised no record, so it does not wait for the commit.
    const isSend = SENDS.includes(member(jsonIn(new TextDecoder().decode(body)), 'method'));
    if (isSend) void proxy.record(exchange);
  }
}

function reply(exchange: Exchange, result: Exclude<Result, { kind: 'stream' }>): void {
  const { errorMsg = '' } = exchange.invocation;
  if (result.kind === 'none') throw new Refusal(result.status, errorMsg);
  const { status, headers, body } = result.answer;
  if (!isOk(status) && !isError(status)) throw new Refusal(502, errorMsg);
  exchange.passHead(status, headers, { 'Content-Length': body.length }).end(body);
}
