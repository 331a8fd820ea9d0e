import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { ClientFactory } from '@a2a-js/sdk/client';
import { ClientFactory as OldClientFactory } from 'a2a-sdk-v03/client';
import { CONNECT, rpc } from './conversation.js';
import type { Hall, Json } from './hall.js';

export const HALL = '/api/a2a';
export const AGENT = `${CONNECT}/a2a`;

export const oldMessage = (text: string, more = {}): Json => ({
  message: {
    kind: 'message',
    messageId: randomUUID(),
    role: 'user',
    parts: [{ kind: 'text', text }],
    ...more,
  },
});
export const message = (text: string, more = {}) => ({
  message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more },
});

export async function collect(events: AsyncIterable<Json>): Promise<Json[]> {
  const all: Json[] = [];
  for await (const event of events) all.push(event);
  return all;
}

type Request = [path: string, method: string, params?: unknown, headers?: Record<string, string>];

/** Ways to call a hall's A2A agents: by hand, and through the official clients of 1.x and 0.3. */
export function a2aCalls(hall: Hall) {
  const call = (...request: Request) => rpc(hall, ...request);
  return {
    call,
    async result(...request: Request): Promise<Json> {
      const reply = await call(...request);
      assert.ok(reply.result, JSON.stringify(reply));
      return reply.result;
    },
    code: async (...request: Request): Promise<number | undefined> => (await call(...request)).error?.code,
    client: (path = '') => new ClientFactory().createFromUrl(`${hall.url}${path}/`),
    oldClient: (path = '') => new OldClientFactory().createFromUrl(`${hall.url}${path}/`),
  };
}
