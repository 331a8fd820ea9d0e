import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import type { AgentHealth } from '#lib/api/health';
import { register } from './fleet.js';
import type { Hall } from './hall.js';
import { type Behaviour, mockFor } from './mock-server.js';
import { eventually } from './wait.js';

/** Ways to change registered agents and to wait for what the health-checker makes of them. */
export function watching(hall: Hall) {
  // A busy machine may answer before it has caught up, and says so.
  const healthOf = (id: string): Promise<AgentHealth> =>
    eventually(async () => {
      const { status, headers, body } = await hall.get(`/agents/${id}/health`);
      assert.deepEqual([status, headers.get('x-guildhall-stale')], [200, null]);
      return body;
    });
  const remove = (id: string) => hall.request('DELETE', `/agents/${id}`, undefined, hall.admin);
  const until = (id: string, isSo: (health: AgentHealth) => boolean) =>
    eventually(async () => {
      const health: AgentHealth = await hall.read(`/agents/${id}/health`);
      assert.ok(isSo(health), JSON.stringify(health));
      return health;
    });

  return {
    healthOf,
    remove,
    until,
    reaches: (id: string, wanted: string) => until(id, ({ state }) => state === wanted),
    checked: (id: string, count: number) => until(id, ({ total_checks }) => total_checks >= count),
    statusOf: async (id: string) => (await hall.read(`/agents/${id}`)).status,
    listed: async (query = '') => (await hall.pages(`/v1/health${query}`)).flatMap(({ agents }) => agents),

    async change(id: string, fields: object) {
      assert.equal((await hall.request('PUT', `/agents/${id}`, fields, hall.admin)).status, 200);
    },

    /** A registered agent and the server at its endpoint, for as long as the test. */
    async watched(t: TestContext, behaviour?: Behaviour) {
      const server = await mockFor(t, behaviour);
      const id = await register(hall, { endpoint_url: `${server.url}/rpc` });
      t.after(() => remove(id));
      return { server, id };
    },
  };
}
