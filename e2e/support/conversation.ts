import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Hall, Json } from './hall.js';

export const CONNECT = '/agents/agennect-connect';

type Headers = Record<string, string>;

/** A conversation with Connect, in the original registry's shapes. */
export class Conversation {
  constructor(
    readonly hall: Hall,
    readonly headers: Headers = hall.admin,
    readonly session: string = randomUUID(),
  ) {}

  /** Says each text in turn, and gives the last reply. */
  async say(...texts: string[]): Promise<Json> {
    let reply: Json;
    for (const text of texts) {
      const message = { role: 'user', parts: [{ type: 'text', text }] };
      const turn = { message, context: { session_id: this.session } };
      const answer = await this.hall.post(`${CONNECT}/tasks`, turn, this.headers);
      assert.equal(answer.status, 200, answer.text);
      reply = answer.body;
    }
    const { connect_state: state, collected } = reply.metadata;
    return { ...reply, text: reply.result.parts[0].text, state, collected };
  }
}

/** The answers that take a conversation from its start to the review of an agent. */
export const answersFor = (name: string): string[] => [
  'agent',
  name,
  'Reconciles invoices against bank statements.',
  'Acme',
  'none',
  'billing, audit',
];

/** The headers of a new token. */
export async function tokenWith(hall: Hall, scope: string): Promise<Headers> {
  const { body } = await hall.post('/admin/tokens', { name: randomUUID(), scope }, hall.admin);
  return { authorization: `Bearer ${body.token}` };
}

/** The reply to a JSON-RPC request, which must come with a 200. */
export async function rpc(
  hall: Hall,
  path: string,
  method: string,
  params?: unknown,
  headers?: Headers,
): Promise<Json> {
  const { status, text, body } = await hall.post(path, { jsonrpc: '2.0', id: 1, method, params }, headers);
  assert.equal(status, 200, text);
  return body;
}
