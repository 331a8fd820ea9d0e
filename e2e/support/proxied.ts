import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Hall, Json } from './hall.js';

/** Registers an agent with its proxy on, as the admin unless `headers` say otherwise, and gives its id. */
export async function proxiedAgent(hall: Hall, fields: object = {}, headers = hall.admin): Promise<string> {
  const usual = { name: 'Proxied', provider: 'Loopback', description: 'An agent that a test calls.' };
  const { status, text, body } = await hall.post(
    '/v1/agents',
    { ...usual, proxy_enabled: true, ...fields },
    headers,
  );
  assert.equal(status, 201, text);
  return body.id;
}

/** Headers that carry a new token. */
export async function tokenWith(hall: Hall, scope: string): Promise<Record<string, string>> {
  const { body } = await hall.post('/v1/admin/tokens', { name: `${scope} caller`, scope }, hall.admin);
  return { authorization: `Bearer ${body.token}` };
}

/** An agent's recorded calls, oldest first. */
export async function callsTo(hall: Hall, id: string): Promise<Json[]> {
  return (await hall.read(`/v1/agents/${id}/invocations`, hall.admin)).invocations.reverse();
}

export const outcomesOf = async (hall: Hall, id: string): Promise<string[]> =>
  (await callsTo(hall, id)).map(({ status, error_msg }) => (error_msg ? `${status}: ${error_msg}` : status));

/** A mock agent's behaviour. A body that is not a string is sent as JSON. */
export const answering =
  (status: number, body: unknown = {}, headers: Record<string, string> = {}) =>
  (res: ServerResponse) =>
    res
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body));

export const sendMessage = (text: string) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'SendMessage',
  params: { message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] } },
});
