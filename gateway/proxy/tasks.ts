// POST /agents/:id/tasks: a JSON object goes to the agent, and one comes back with the hall's receipt.

import { randomUUID } from 'node:crypto';
import { type Receipt, TaskRequest } from '#lib/api/invocations';
import { readJson, readText, validate } from '#lib/runtime/input';
import { send } from '../respond.js';
import type { Answer, Exchange } from './exchange.js';
import { isError, isOk } from './failures.js';
import { headersToAgent } from './headers.js';
import type { AgentProxy } from './proxy.js';
import { isObject } from './verdict.js';

const MAX_DETAIL_CHARS = 4000;

type TaskId = string | number;

export async function carryTask(proxy: AgentProxy, exchange: Exchange, body: Buffer): Promise<void> {
  const { res, call, target } = exchange;
  const given = readText(body);
  const task = validate(TaskRequest, readJson(given), 'body');
  const id = task.id ?? randomUUID();
  const result = await exchange.run(proxy.forward, {
    headers: headersToAgent(res.req, call, target),
    body: Buffer.from(id === task.id ? given : withMember(given, 'id', id)),
  });
  const { invocation, elapsedMs } = exchange;
  // The receipt names the record, so that is committed first.
  const isRecorded = await proxy.record(exchange);
  if (result.kind === 'stream') return exchange.endStream(result);

  const receipt: Receipt = {
    invocation_id: isRecorded ? invocation.id : null,
    agent_id: target.agentId,
    latency_ms: elapsedMs,
    agent_latency_ms: invocation.latencyMs,
    mode: 'proxy',
    proxied_at: new Date().toISOString(),
  };
  const reply = (status: number, json: string) =>
    send(res, call, status, withMember(json, '_agennect', receipt));
  const message = invocation.errorMsg;
  if (result.kind === 'none') return reply(result.status, failed(id, { message }));
  const { answer } = result;
  if (!isOk(answer.status))
    return reply(502, failed(id, { message, code: answer.status, detail: detailOf(answer) }));
  reply(answer.status === 202 ? 202 : 200, isObject(answer.json) ? answer.text : wrapped(id, answer));
}

/** Adds a last member to an object's text. Parsing and printing it would round its large numbers. */
function withMember(object: string, name: string, value: unknown): string {
  const open = object.trimEnd().slice(0, -1).trimEnd();
  return `${open}${open.endsWith('{') ? '' : ','}"${name}":${JSON.stringify(value)}}`;
}

const failed = (id: TaskId, error: object): string =>
  JSON.stringify({ id, status: { state: 'failed' }, error });

function detailOf({ status, text, json }: Answer): unknown {
  if (!isError(status) || text === '') return undefined;
  return json !== undefined && text.length <= MAX_DETAIL_CHARS
    ? json
    : text.slice(0, MAX_DETAIL_CHARS).toWellFormed();
}

/** An answer that is not an object, as the one part of a task. */
function wrapped(id: TaskId, { status, text, json = text }: Answer): string {
  const part =
    typeof json === 'string'
      ? JSON.stringify({ type: 'text', text: json })
      : `{"type":"data","data":${text}}`;
  const state = status === 202 ? 'submitted' : 'completed';
  return `{"id":${JSON.stringify(id)},"status":{"state":"${state}"},"result":{"parts":[${part}]}}`;
}
