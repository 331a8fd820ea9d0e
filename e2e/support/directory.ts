import assert from 'node:assert/strict';
import { Kind } from '#lib/protocol/kinds';
import { Agent } from './agent.js';
import type { Hall, Json } from './hall.js';

/** Registers an agent as the admin, and gives its id. */
export async function register(
  hall: Hall,
  name: string,
  description: string,
  more: object = {},
): Promise<string> {
  const record = { name, description: description.padEnd(20, '.'), provider: 'Tests', ...more };
  const { status, text, body } = await hall.post('/v1/agents', record, hall.admin);
  assert.equal(status, 201, text);
  return body.id;
}

export async function change(
  hall: Hall,
  method: 'PUT' | 'DELETE',
  path: string,
  body?: object,
): Promise<void> {
  const { status, text } = await hall.request(method, path, body, hall.admin);
  assert.equal(status, 200, text);
}

/** A new key with a profile, and a declaration if it offers anything. */
export async function join(hall: Hall, profile: object, ...capabilities: Json[]): Promise<Agent> {
  const agent = new Agent(hall);
  await agent.publish(Kind.profile, profile);
  const tags = capabilities.map(({ name }) => ['cap', name]);
  if (capabilities.length > 0) await agent.publish(Kind.capabilities, { capabilities }, tags);
  return agent;
}

export const search = (hall: Hall, q: string, filters: Record<string, string> = {}): Promise<Json> =>
  hall.read(`/v1/search?${new URLSearchParams({ q, ...filters })}`);

/** The ids of the results, best first. */
export const found = async (...query: Parameters<typeof search>): Promise<string[]> =>
  (await search(...query)).results.map(({ id }: Json) => id);
