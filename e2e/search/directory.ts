import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { cursorOf } from '#lib/runtime/document';
import { Agent } from '../support/agent.js';
import { change, found, join, register, search } from '../support/directory.js';
import type { Hall } from '../support/hall.js';

export function describeDirectory(hall: Hall): void {
  const rowsOf = async (query) => (await hall.read(`/agents?${query}`)).agents;
  const idsOf = async (query) => (await rowsOf(query)).map(({ id }) => id);

  describe('bare GET /agents', () => {
    it("lists registered agents, then keys, each row with both APIs' fields", async () => {
      const key = await join(hall, { name: 'Marmot Key', description: 'Whistles' });
      const id = await register(hall, 'Marmot Record', 'Digs burrows', { tags: ['alpine'] });
      const [registered, network, ...others] = await rowsOf('name=MARMOT');
      assert.deepEqual(others, []);
      assert.deepEqual(registered, {
        ...(await hall.read(`/v1/agents/${id}`)),
        agent_id: id,
        source: 'registry',
      });
      const [asRelayed] = (await hall.read('/api/agents?name=marmot')).agents;
      assert.deepEqual(network, { ...asRelayed, id: key.id, description: 'Whistles', source: 'network' });

      assert.deepEqual(await idsOf('name=marmot&status=active'), [id]);
      assert.deepEqual(await idsOf('tag=alpine'), [id]);
      assert.equal((await hall.get('/agents?mine=true')).status, 401);
      assert.equal((await hall.get('/agents?limit=abc')).status, 400);
    });

    it('gives the same rows whole, by page number and by Link header', async () => {
      for (let n = 0; n < 12; n++)
        await Promise.all([register(hall, `Page ${n}`, 'Turns'), join(hall, { name: `Page ${n}` })]);
      const whole = await hall.read('/agents?name=page');
      const ids = whole.agents.map(({ id }) => id);
      assert.deepEqual([whole.total, new Set(ids).size, whole.limit], [24, 24, 1000]);

      const numbered = await Promise.all(
        [1, 2, 3, 4, 5, 6].map((page) => idsOf(`name=page&limit=5&page=${page}`)),
      );
      assert.deepEqual(numbered.flat(), ids);
      const linked = await hall.pages('/agents?name=page&limit=5');
      assert.deepEqual(
        linked.flatMap(({ agents }) => agents.map(({ id }) => id)),
        ids,
      );
      assert.deepEqual(
        linked.map(({ page, total }) => [page, total]),
        [1, 2, 3, 4, 5].map((page) => [page, 24]),
      );
      assert.deepEqual(await idsOf('name=page&page=1'), ids.slice(0, 20));
      assert.equal((await hall.read('/agents?limit=5000')).limit, 100);
      assert.deepEqual(await idsOf('page=99999999999&limit=100'), []);
      assert.deepEqual(await idsOf(`cursor=${cursorOf([2 ** 31 - 1])}`), []);
      assert.equal((await hall.get('/agents?cursor=nonsense')).status, 400);
    });
  });

  describe('key linking', () => {
    it('makes one entry of a record and a key only while each names the other', async () => {
      const key = new Agent(hall);
      const now = unixNow();
      const id = await register(hall, 'Walrus Inc', 'Hauls out on ice');
      const profile = { name: 'Walrus Tusk', description: 'Dives for clams', registry_id: id };
      const entries = async () => [(await found(hall, 'walrus')).sort(), (await idsOf('name=walrus')).sort()];
      const [apart, together] = [[id, key.id].sort(), [id]].map((ids) => [ids, ids]);

      await key.publish(Kind.profile, profile, [], now - 3);
      await key.publish(Kind.capabilities, { capabilities: [{ name: 'sea.dive' }] });
      assert.deepEqual(await entries(), apart);
      await change(hall, 'PUT', `/agents/${id}`, { agent_key: key.id });
      assert.deepEqual(await entries(), together);

      const [result] = (await search(hall, 'clams', { capability: 'sea.dive' })).results;
      assert.deepEqual(
        [result.type, result.id, result.agent_key, result.standing],
        ['agent', id, key.id, { trust: 0, verified_tasks: 0 }],
      );
      const { agents, total } = await hall.read('/agents?name=walrus');
      const [{ agent_id, name, event_count }] = agents;
      assert.deepEqual([total, agent_id, name, event_count], [1, key.id, 'Walrus Inc', 2]);
      assert.deepEqual(
        (await rowsOf('name=tusk')).map((row) => row.agent_id),
        [key.id],
      );

      await key.publish(Kind.profile, { ...profile, registry_id: 'somebody-else' }, [], now - 2);
      assert.deepEqual(await entries(), apart);
      await key.publish(Kind.profile, profile, [], now - 1);
      assert.deepEqual(await entries(), together);
      await change(hall, 'DELETE', `/agents/${id}`);
      assert.deepEqual(await entries(), [[key.id], [key.id]]);
    });

    it("lends no standing to a record that names somebody else's key, and no words from a private profile", async () => {
      const key = new Agent(hall);
      const owner = await register(hall, 'Narwhal', 'The real one', { agent_key: key.id });
      const impostor = await register(hall, 'Narwhal', 'The other one', { agent_key: key.id });
      await key.publish(Kind.profile, {
        name: 'Unicorn',
        registry_id: owner,
        discoverability: 'invite_only',
      });
      const keys = Object.fromEntries(
        (await search(hall, 'narwhal')).results.map((result) => [result.id, result.agent_key]),
      );
      assert.deepEqual(keys, { [owner]: key.id, [impostor]: null });
      assert.deepEqual(await found(hall, 'unicorn'), []);
    });
  });
}
