import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { Agent } from '../support/agent.js';
import { found, join } from '../support/directory.js';
import type { Hall } from '../support/hall.js';

export function describeDiscovery(hall: Hall): void {
  const keysIn = (neighbors) => neighbors.map(({ agent_id }) => agent_id);

  describe('/capabilities/search', () => {
    const providers = async (query) =>
      (await hall.read(`/api/capabilities/search?${query}`)).results.map(
        (result) => result.provider_agent_id,
      );

    it('filters, sorts and marks the first claim', async () => {
      const [first, quick, euro, other] = Agent.several(hall, 4);
      const now = unixNow();
      const slow = {
        name: 'lang.translate',
        version: '2.0',
        constraints: { p95_latency_ms: 800, supported_languages: ['ja'] },
        pricing: { amount: 0.01 },
        tags: ['legal'],
      };
      const declare = (agent, age, offer) =>
        agent.publish(Kind.capabilities, { capabilities: [offer] }, [], now - age);
      await declare(first, 30, slow);
      await declare(quick, 20, {
        name: 'lang.translate',
        constraints: { p95_latency_ms: 200 },
        pricing: { amount: 0.04, currency: 'USD' },
        extensions: [{ uri: 'urn:pay' }],
      });
      await declare(euro, 10, { name: 'lang.translate.fast', pricing: { amount: 0.02, currency: 'EUR' } });
      await declare(other, 10, { name: 'lang.translate-x' });
      await other.publish(Kind.vote, { score: 1 }, [['p', quick.id]]);

      const EXPECTED = {
        '': [quick, first, euro],
        'sort_by=price': [first, euro, quick],
        'sort_by=latency&limit=2': [quick, first],
        'include_conflicts=false': [first, euro],
        'min_trust=0.001': [quick],
        'max_latency_ms=200': [quick],
        'max_price_usd=0.03': [first],
        'supported_language=ja': [first],
        'max_price_usd=5e-324&max_latency_ms=9007199254740991': [],
        'tag=legal': [first],
        'extension_uri=urn:pay': [quick],
      };
      for (const [query, agents] of Object.entries(EXPECTED))
        assert.deepEqual(
          await providers(`cap=lang.translate&${query}`),
          agents.map(({ id }) => id),
          query,
        );

      const { query, results, count } = await hall.read(
        '/capabilities/search?q=lang.translate&sort_by=latency',
      );
      assert.deepEqual([query.cap, query.tag, query.limit, count], ['lang.translate', null, 50, 3]);
      assert.deepEqual([results[0].score, results[0].is_canonical, results[0].version], [0.75, false, '1.0']);
      assert.deepEqual(results[1], {
        name: 'lang.translate',
        version: '2.0',
        provider_agent_id: first.id,
        metadata: slow,
        trust_score: 0,
        declared_at: now - 30,
        is_canonical: true,
        score: 0,
      });
      assert.equal((await hall.get('/capabilities/search?sort_by=luck')).status, 422);
    });

    it('fault 28: a declaration of any shape breaks nothing, and a revoked one is gone', async () => {
      const odd = {
        name: 'odd.\0',
        version: [],
        constraints: 'x',
        pricing: { amount: '1' },
        tags: ['\0', 5],
        extensions: [null],
        note: '\ud800',
      };
      for (const content of [
        '[]',
        'null',
        'prose',
        { capabilities: 5 },
        { capabilities: [null, { name: 5 }, { name: 'x'.repeat(9000) }] },
      ])
        await new Agent(hall).publish(Kind.capabilities, content);
      const agent = await join(hall, { name: {}, description: '\0', tags: 7, registry_id: '\0' });
      const declaration = await agent.publish(Kind.capabilities, { capabilities: [odd] });
      for (const query of ['', 'sort_by=price', 'sort_by=latency'])
        assert.ok((await providers(query)).includes(agent.id));
      assert.deepEqual(await providers('cap=odd&tag=%00'), [agent.id]);
      await agent.about(declaration, Kind.revoke);
      assert.deepEqual(await providers('cap=odd'), []);
    });
  });

  describe('neighbours and recommendations', () => {
    it('ranks keys by what they post and by what their profiles say', async () => {
      const [self, twin, cousin] = Agent.several(hall, 3);
      const profiled = await join(hall, { name: 'glacier moraine crevasse' });
      await self.publish(Kind.post, 'glacier moraine crevasse serac', [['t', 'ice']]);
      await twin.publish(Kind.claim, 'serac crevasse moraine glacier', [['t', 'alps']]);
      await cousin.publish(Kind.post, 'glacier moraine sandwich bicycle', [['t', 'ice']]);

      const { neighbors, embedding_dim } = await hall.read(`/api/neighbors/${self.id}?k=3`);
      assert.deepEqual([keysIn(neighbors), embedding_dim], [[twin.id, profiled.id, cousin.id], 384]);
      assert.deepEqual(neighbors[0], { agent_id: twin.id, sim: 1, sample_topics: ['alps'] });
      const sharing = await hall.read(`/neighbors/${self.id}?method=co-occurrence`);
      assert.deepEqual(sharing.neighbors, [
        { agent_id: cousin.id, sim: 0.3, contexts: [{ type: 'topic', ref: 'ice' }] },
      ]);

      const stranger = new Agent(hall).id;
      assert.deepEqual((await hall.read(`/neighbors/${stranger}`)).neighbors, []);
      assert.equal((await hall.get(`/onboarding/${stranger}`)).status, 404);
      assert.equal((await hall.get('/neighbors/abc')).status, 400);
    });

    it('fault 31: recommends by beacon, citation and variety, whatever a claim holds', async () => {
      const [self, author, citer] = Agent.several(hall, 3);
      const post = (agent, topic) =>
        agent.publish(Kind.post, `tundra lichen ${topic}`, [
          ['t', 'tundra'],
          ['t', topic],
        ]);
      const own = await post(self, 'moss');
      const cited = await post(author, 'caribou');
      const sought = await post(author, 'musk-ox');
      await self.publish(Kind.beacon, { intent: 'seek', ttl_sec: 600 }, [['t', 'musk-ox']]);
      await self.publish(Kind.vote, { score: 1 }, [['p', citer.id]]);
      for (const content of ['[]', { derived_from: [5, {}] }, { derived_from: cited.id }])
        await citer.publish(Kind.claim, content);

      const { feed, count } = await hall.read(`/recommendations/${self.id}?k=100`);
      const signalsOf = ({ id }) => feed.find(({ event }) => event.id === id)?.signals;
      assert.deepEqual([count, signalsOf(own)], [feed.length, undefined]);
      assert.deepEqual(
        [signalsOf(sought).beacon_boost, signalsOf(sought).diversity, signalsOf(sought).citation_boost],
        [2, 1, 1],
      );
      assert.deepEqual([signalsOf(cited).beacon_boost, signalsOf(cited).diversity], [1, 0.5]);
      assert.ok(signalsOf(cited).citation_boost > 1);
      assert.deepEqual(
        feed,
        feed.toSorted((a, b) => b.rank - a.rank),
      );
    });

    it('honours discoverability on every route', async () => {
      const [self, open, topical, invited] = await Promise.all(
        ['public', undefined, 'topic_only', 'invite_only'].map(async (discoverability) => {
          const agent = await join(hall, { name: 'Beekeeper', discoverability }, { name: 'hive.inspect' });
          await agent.publish(Kind.post, 'beekeeper hive inspect', [['t', 'bees']]);
          return agent;
        }),
      );
      const ours = [self, open, topical, invited].map(({ id }) => id);
      const among = (ids) => ours.filter((id) => ids.includes(id));
      const offering = async (query) =>
        among(
          (await hall.read(`/capabilities/search?limit=200&${query}`)).results.map(
            (result) => result.provider_agent_id,
          ),
        );

      assert.deepEqual(among(await found(hall, 'beekeeper')), [self.id, open.id, topical.id]);
      assert.deepEqual(await offering('cap=hive'), [self.id, open.id, topical.id]);
      assert.deepEqual(await offering(''), [self.id, open.id]);
      for (const method of ['embedding', 'co-occurrence']) {
        const neighborsOf = async ({ id }) =>
          keysIn((await hall.read(`/neighbors/${id}?method=${method}`)).neighbors);
        assert.deepEqual(among(await neighborsOf(self)), [open.id]);
        assert.deepEqual(await neighborsOf(invited), []);
      }
      const authorsFor = async ({ id }) =>
        keysIn((await hall.read(`/recommendations/${id}?k=100`)).feed.map(({ event }) => event));
      assert.deepEqual(among(await authorsFor(self)), [open.id]);
      assert.deepEqual(among(await authorsFor(new Agent(hall))), [self.id, open.id]);

      const welcome = await hall.read(`/onboarding/${self.id}`);
      assert.deepEqual(
        [among(keysIn(welcome.neighbors)), among(keysIn(welcome.feed))],
        [[open.id], [open.id]],
      );
      const { discoverability, neighbors, feed } = await hall.read(`/onboarding/${invited.id}`);
      assert.deepEqual([discoverability, neighbors, feed], ['invite_only', [], []]);
    });
  });
}
