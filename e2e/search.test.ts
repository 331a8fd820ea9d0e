import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { describeDirectory } from './search/directory.js';
import { describeDiscovery } from './search/discovery.js';
import { Agent } from './support/agent.js';
import { guildhall } from './support/cli.js';
import { change, found, join, register, search } from './support/directory.js';
import { onEachHall } from './support/hall.js';
import { eventually } from './support/wait.js';

// In a cluster, reads go to either of two replicas, each with its own indexes.
onEachHall('the directory', { replicas: { search: 2 } }, (hall) => {
  describe('search', () => {
    it('registry fault 1: finds an agent, a key and an MCP server as soon as each is stored', async () => {
      const agent = await register(hall, 'Tide Table', 'Predicts tides for harbours', {
        capabilities: ['sea.level'],
      });
      const { mode, results } = await search(hall, 'harbour tides');
      const [{ score, ...first }] = results;
      assert.equal(mode, 'hybrid');
      assert.ok(score > 0 && score < 1);
      assert.deepEqual(first, {
        type: 'agent',
        id: agent,
        name: 'Tide Table',
        description: 'Predicts tides for harbours',
        health: 'unknown',
        standing: null,
        agent_key: null,
        capabilities: ['sea.level'],
      });

      const key = await join(hall, { name: 'Skipper', description: 'Knows the tides' });
      const tools = [{ name: 'getTideHeight', description: 'Reads a buoy' }];
      const server = (
        await hall.post(
          '/v1/mcp',
          { name: 'Ocean', description: 'Sea data', transport: 'http', tools },
          hall.admin,
        )
      ).body.id;
      assert.deepEqual((await found(hall, 'tide')).sort(), [agent, key.id, server].sort());
      assert.deepEqual(await found(hall, 'buoy'), [server]);
      assert.deepEqual(await found(hall, 'tide', { type: 'network' }), [key.id]);
      assert.deepEqual((await found(hall, 'tide', { type: 'agent,mcp' })).sort(), [agent, server].sort());
      assert.deepEqual(await found(hall, 'tide', { capability: 'SEA' }), [agent]);
      assert.deepEqual(await found(hall, 'tide', { capability: 'se' }), []);

      await change(hall, 'DELETE', `/v1/mcp/${server}`);
      assert.deepEqual(await found(hall, 'buoy'), []);
    });

    it('registry fault 28: filters before the cut, and drops deleted entries and non-matches', async () => {
      const add = (count, description, more) =>
        Promise.all(Array.from({ length: count }, () => register(hall, 'Q', description, more)));
      const best = await add(3, 'quartz quartz quartz');
      const paused = await add(3, 'quartz quartz');
      const rest = await add(3, 'Cuts quartz and other stones', { tags: ['Gems'] });
      const agentsFor = async (query) =>
        (await hall.read(`/agents/search?${query}`)).results.map(({ agent }) => agent.id).sort();
      assert.deepEqual(await agentsFor('q=quartz&limit=3'), best.sort());
      assert.deepEqual((await found(hall, 'quartz', { tag: 'gems', limit: '3' })).sort(), rest.sort());

      for (const id of best) await change(hall, 'DELETE', `/agents/${id}`);
      for (const id of paused) await change(hall, 'PUT', `/agents/${id}`, { status: 'inactive' });
      assert.deepEqual(await agentsFor('q=quartz&status=active&limit=3'), rest);
      assert.deepEqual(await agentsFor('q=quartz'), [...paused, ...rest].sort());
      assert.deepEqual((await found(hall, 'quartz')).sort(), rest);
      assert.deepEqual(await agentsFor('q=xylophone+zeppelin'), []);
    });

    it('registry fault 29: follows an edit, and indexes the built-in agent', async () => {
      const id = await register(hall, 'Chameleon', 'Repairs harpsichords');
      assert.deepEqual(await found(hall, 'harpsichord'), [id]);
      await change(hall, 'PUT', `/agents/${id}`, { description: 'Breeds alpacas in the hills' });
      assert.deepEqual([await found(hall, 'harpsichord'), await found(hall, 'alpaca')], [[], [id]]);
      assert.deepEqual(await found(hall, 'onboarding'), ['agennect-connect']);
    });

    it("keeps the registry's contract at /agents/search", async () => {
      const endpoint_url = 'https://kiln.pottery.example/run?key=hunter2';
      const id = await register(hall, 'Kiln', 'Fires porcelain', { endpoint_url });
      await register(hall, 'Glazier', 'Glazes porcelain and much else besides');
      await join(hall, { name: 'porcelain' });
      const { query, results } = await hall.read('/v1/agents/search?q=fires+porcelain&limit=900');
      assert.deepEqual([query, results.length], ['fires porcelain', 2]);
      assert.deepEqual(results[0].agent, await hall.read(`/agents/${id}`));
      assert.ok(results[0].distance < results[1].distance);
      for (const { score, distance } of results) assert.equal(score, 1 / (1 + distance));

      assert.deepEqual(await found(hall, 'kiln.pottery.example', { limit: '1' }), [id]);
      assert.deepEqual(await found(hall, 'hunter2'), []);
      assert.equal(
        (await hall.read('/agents/search?q=kiln', hall.admin)).results[0].agent.endpoint_url,
        endpoint_url,
      );
    });

    it("shows each edit at once at /agents/search, and never an owner's view to others", async () => {
      const endpoint_url = 'https://loom.example/run?key=hunter2';
      const id = await register(hall, 'Loom', 'Weaves tapestries', { endpoint_url });
      const shown = async (headers?) => (await hall.read('/agents/search?q=loom', headers)).results[0].agent;
      for (const version of ['2.0.0', '3.0.0']) {
        await change(hall, 'PUT', `/agents/${id}`, { version });
        for (const headers of [hall.admin, undefined, undefined, hall.admin]) {
          const agent = await shown(headers);
          assert.deepEqual([agent.version, agent.endpoint_url === endpoint_url], [version, !!headers]);
        }
      }
    });

    it('puts an exact name or id first, and reads any script', async () => {
      await register(hall, 'Echo Echo Chamber', 'Echo chamber, echo chamber');
      const named = await register(hall, 'Écho Chamber', 'Measures the acoustics of rooms');
      const chinese = await register(hall, '天气助手', '查询各个城市的天气预报');
      assert.equal((await found(hall, 'echo chamber'))[0], named);
      assert.equal((await found(hall, chinese))[0], chinese);
      assert.deepEqual(await found(hall, '预报'), [chinese]);
    });

    it('names the field of a bad query, and takes any text', async () => {
      const BAD = { '': 'q', 'q=+': 'q', [`q=${'a'.repeat(2001)}`]: 'q', 'q=a&limit=abc': 'limit' };
      const onlyNew = {
        'q=a&type=robot': 'type',
        'q=a&healthy=maybe': 'healthy',
        'q=a&min_tasks=-1': 'min_tasks',
      };
      for (const [path, cases] of [
        ['/agents/search', BAD],
        ['/v1/search', { ...BAD, ...onlyNew }],
      ]) {
        for (const [query, field] of Object.entries(cases)) {
          const { status, body } = await hall.get(`${path}?${query}`);
          assert.deepEqual([status, body.error.split(/[:.]/)[0]], [400, field]);
        }
      }
      for (const odd of ['\0', '%_\\"\'', '.*(', '\u{10ffff}'])
        assert.deepEqual(await found(hall, odd, { tag: odd, capability: odd }), []);
    });

    it('filters on beats, trust and verified tasks as they are now', async () => {
      const [beating, trusted, distrusted, worker] = await Promise.all(
        [1, 2, 3, 4].map((n) => join(hall, { name: `Falconer ${n}` })),
      );
      const keyless = await register(hall, 'Falconer', 'Has no key');
      const [voter, verifier] = Agent.several(hall, 2);
      const passing = async (filters) => (await found(hall, 'falconer', filters)).sort();
      assert.deepEqual(await passing({ healthy: 'true' }), []);

      await beating.publish(Kind.beat, {});
      await voter.publish(Kind.vote, { score: 1 }, [['p', trusted.id]]);
      await voter.publish(Kind.vote, { score: -1 }, [['p', distrusted.id]]);
      const task = await voter.request({ verifiers: [verifier.id] });
      await worker.about(task, Kind.result);
      await verifier.about(task, Kind.verdict, { verdict: 'passed' });

      assert.deepEqual(await passing({ healthy: 'true' }), [beating.id]);
      assert.deepEqual(
        await passing({ healthy: 'false' }),
        [trusted.id, distrusted.id, worker.id, keyless].sort(),
      );
      assert.deepEqual(await passing({ min_trust: '0.001' }), [trusted.id]);
      assert.deepEqual(
        await passing({ min_trust: '0' }),
        [beating.id, trusted.id, worker.id, keyless].sort(),
      );
      assert.deepEqual(await passing({ min_tasks: '1' }), [worker.id]);
      assert.deepEqual(await passing({ min_tasks: `${Number.MAX_SAFE_INTEGER}`, min_trust: '-1e308' }), []);
      const shown = new Map((await search(hall, 'falconer')).results.map((result) => [result.id, result]));
      assert.equal(shown.get(beating.id).health, 'up');
      assert.deepEqual(shown.get(worker.id).standing, { trust: 0, verified_tasks: 1 });
      assert.equal(shown.get(trusted.id).score, shown.get(distrusted.id).score);
    });

    it("follows a key's profile as it is replaced, revoked, hidden and made invite-only", async () => {
      const key = new Agent(hall);
      const now = unixNow();
      const isFoundBy = async () => {
        const hits = await Promise.all(['origami', 'calligraphy'].map((word) => found(hall, word)));
        return hits.map((ids) => ids.includes(key.id));
      };
      const first = await key.publish(Kind.profile, { name: 'Origami' }, [], now - 3);
      const second = await key.publish(Kind.profile, { name: 'Calligraphy' }, [], now - 2);
      assert.deepEqual(await isFoundBy(), [false, true]);
      await key.about(second, Kind.revoke);
      assert.deepEqual(await isFoundBy(), [true, false]);
      const operator = Agent.operator(hall);
      const flag = await operator.about(first, Kind.flag, { category: 'spam' });
      assert.deepEqual(await isFoundBy(), [false, false]);
      await operator.about(flag, Kind.revoke);
      assert.deepEqual(await isFoundBy(), [true, false]);
      await key.publish(Kind.profile, { name: 'Origami', discoverability: 'invite_only' });
      assert.deepEqual([await isFoundBy(), await found(hall, key.id)], [[false, false], []]);
    });
  });

  describeDirectory(hall);
  describeDiscovery(hall);

  if (hall.mode === 'cluster') {
    it('gives the same answers after a rebuild, on replicas that kept running', async () => {
      const paths = [
        '/v1/search?q=quartz+narwhal+walrus+falconer+beekeeper&limit=100',
        '/capabilities/search?cap=lang',
      ];
      const listed = () =>
        Promise.all(
          paths.map(async (path) =>
            (await hall.read(path)).results.map((row) => row.id ?? row.provider_agent_id),
          ),
        );
      const before = await listed();
      assert.match((await guildhall(['rebuild', 'search'], hall.env)).stdout, /Cleared/);
      await eventually(async () => assert.deepEqual([await listed(), await listed()], [before, before]));
    });

    it('answers with what it has while the ledger and the relay are down', async () => {
      const key = await join(hall, { name: 'Lighthouse' });
      const id = await register(hall, 'Lighthouse', 'Stands in any weather');
      assert.equal((await found(hall, 'lighthouse')).length, 2);
      await Promise.all(
        [...hall.processesOf('ledger'), ...hall.processesOf('relay')].map((child) => child.stop()),
      );

      const { headers, body } = await hall.get('/v1/search?q=lighthouse&type=network');
      assert.deepEqual(
        [headers.get('x-guildhall-stale'), body.results[0].id, body.results[0].standing],
        ['true', key.id, null],
      );
      assert.deepEqual(
        (await hall.read('/agents?name=lighthouse')).agents.map((row) => row.id),
        [id],
      );
      assert.equal((await hall.get('/v1/search?q=lighthouse&min_trust=1')).status, 503);
    });
  }
});
