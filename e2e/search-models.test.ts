import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { after, it } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { Lifetime } from '#lib/runtime/lifetime';
import { scratchFolder } from '../deploy/local/stores.js';
import { Agent } from './support/agent.js';
import { change, found, join, register, search } from './support/directory.js';
import { EmbeddingServer } from './support/embedding-server.js';
import { onEachHall } from './support/hall.js';
import { REAL_MODEL } from './support/model.js';
import { samplePath, withoutSamples } from './support/paths.js';
import { startQdrant, withoutQdrant } from './support/qdrant.js';
import { eventually } from './support/wait.js';

const lifetime = new Lifetime();
const provider = await new EmbeddingServer().start();
const widthFile = joinPath(scratchFolder(lifetime), 'width');
writeFileSync(widthFile, '8');
lifetime.onStop(() => provider.stop());
after(() => lifetime.stop());

const env = {
  LLM_PROVIDER: 'openai',
  OPENAI_BASE_URL: `${provider.url}/v1`,
  EMBEDDING_DIMS_FILE: widthFile,
  QDRANT_URL: withoutQdrant ? undefined : await startQdrant(lifetime),
  QDRANT_API_KEY: process.env.QDRANT_API_KEY,
};

onEachHall(
  'search with a remote model and Qdrant',
  { modes: ['embedded'], env, skip: withoutQdrant },
  (hall) => {
    const hybrid = (q, filters) =>
      eventually(async () => {
        const { mode, results, awaiting_embedding } = await search(hall, q, filters);
        assert.deepEqual([mode, awaiting_embedding], ['hybrid', 0]);
        return results.map(({ id }) => id);
      });
    let forecaster;

    it('registry fault 29: vectors follow an edit, a filter and a deletion', async () => {
      forecaster = await register(hall, 'Forecaster', 'Says when it will rain');
      const id = await register(hall, 'Helper', 'Sends an invoice');
      assert.deepEqual(await hybrid('billing'), [id]);

      await change(hall, 'PUT', `/agents/${id}`, {
        description: 'Walks your dog twice a day',
        tags: ['pets'],
      });
      assert.deepEqual(await hybrid('billing'), []);
      assert.deepEqual(await hybrid('puppy', { tag: 'pets' }), [id]);
      assert.deepEqual(await hybrid('puppy', { tag: 'finance' }), []);
      await change(hall, 'DELETE', `/agents/${id}`);
      assert.deepEqual(await hybrid('puppy'), []);
    });

    it('registry fault 1: while the model is down, writes succeed, keywords serve and say so, and embeddings catch up', async () => {
      provider.status = 429;
      const id = await register(hall, 'Bard', 'Writes a poem on any subject');
      const meanwhile = await search(hall, 'poem');
      assert.deepEqual(
        [meanwhile.mode, meanwhile.awaiting_embedding, meanwhile.results[0].id],
        ['keyword', 1, id],
      );
      const { mode, results } = await hall.read('/agents/search?q=poem');
      assert.deepEqual([mode, results[0].agent.id], ['keyword', id]);

      const poster = new Agent(hall);
      await poster.publish(Kind.post, 'Nothing to see here');
      assert.match((await hall.read(`/neighbors/${poster.id}`)).method, /^co-occurrence/);

      provider.status = 200;
      assert.deepEqual(await hybrid('verse'), [id]);
    });

    it('answers from keywords when the model hangs', async () => {
      provider.status = 'hang';
      const { mode, results } = await search(hall, 'rain today');
      provider.status = 200;
      assert.deepEqual([mode, results[0].id], ['keyword', forecaster]);
    });

    it('is not held up by an entry that the model refuses', async () => {
      const refused = await register(hall, 'Mute', 'Does unspeakable things');
      const next = await register(hall, 'Clerk', 'Sends an invoice');
      assert.deepEqual(await hybrid('billing'), [next]);
      assert.ok((await found(hall, 'things')).includes(refused));
    });

    it('interop 12: a restart with another width embeds everything again, with keywords declared meanwhile', async () => {
      await hall.without('search', async () => {
        writeFileSync(widthFile, '16');
        provider.status = 503;
      });
      const meanwhile = await search(hall, 'rain');
      assert.deepEqual([meanwhile.mode, meanwhile.results[0].id], ['keyword', forecaster]);
      provider.status = 200;
      assert.deepEqual(await hybrid('umbrella'), [forecaster]);
      const widths = provider.requests
        .filter(({ body }) => /Forecaster/.test(body.input))
        .map(({ body }) => body.dimensions);
      assert.deepEqual([...new Set(widths)], [8, 16]);
    });
  },
);

const ollama = await new EmbeddingServer().start();
lifetime.onStop(() => ollama.stop());

onEachHall(
  'search with vectors in memory',
  { modes: ['embedded'], env: { LLM_PROVIDER: 'ollama', OLLAMA_URL: ollama.url } },
  (hall) => {
    it('notices a new width by itself, and embeds nothing again after a plain restart', async () => {
      const id = await register(hall, 'Forecaster', 'Says when it will rain');
      const findsBy = (q) => eventually(async () => assert.deepEqual(await found(hall, q), [id]));
      const timesEmbedded = () => ollama.texts.filter((text) => text.includes('Forecaster')).length;
      await findsBy('umbrella');
      ollama.width = 16;
      await findsBy('an umbrella');
      assert.equal(timesEmbedded(), 2);

      await hall.without('search', async () => {});
      await findsBy('umbrella');
      assert.equal(timesEmbedded(), 2);
    });
  },
);

onEachHall('search with the default model', { modes: ['embedded'], env: REAL_MODEL }, (hall) => {
  const isReady = () =>
    eventually(async () => {
      const { mode, awaiting_embedding } = await search(hall, 'anything');
      assert.deepEqual([mode, awaiting_embedding], ['hybrid', 0]);
    }, 300_000);

  // A busy machine can make the model miss its deadline, and keywords would then answer.
  const byMeaning = (q) =>
    eventually(async () => {
      const { mode, results } = await search(hall, q);
      assert.equal(mode, 'hybrid');
      return results.map(({ id }) => id);
    });

  it('finds by meaning with no word in common, and drops what is unrelated', async () => {
    const vet = await register(hall, 'Paws', 'Veterinary advice for dogs and cats');
    const taxes = await register(hall, 'Ledgerly', 'Prepares corporate tax returns');
    await isReady();
    assert.deepEqual(await byMeaning('my puppy is sick'), [vet]);
    assert.deepEqual(await byMeaning('what does my company owe the IRS'), [taxes]);
    assert.deepEqual(await byMeaning('volcano eruptions'), []);
  });

  it('goes by keywords in scripts that the model cannot read', async () => {
    const russian = await register(hall, 'Синоптик', 'Прогноз погоды для моряков');
    await register(hall, 'Бухгалтер', 'Готовит налоговые отчёты для компаний');
    const chinese = await register(hall, '助手', '查询各个城市的天气预报');
    await register(hall, '日程', '安排每天的会议');
    await isReady();
    assert.deepEqual([await byMeaning('погода'), await byMeaning('天气')], [[russian], [chinese]]);
  });

  it('finds neighbours by the meaning of profiles and of posts', async () => {
    const self = await join(hall, { name: 'Ann', description: 'I bake sourdough bread' });
    const profiled = await join(hall, { name: 'Bo', description: 'Recipes for pastry, cakes and loaves' });
    await join(hall, { name: 'Cy', description: 'Kubernetes cluster autoscaling' });
    const poster = new Agent(hall);
    await poster.publish(Kind.post, 'Let the dough rise overnight before it goes in the oven');
    await isReady();
    const { method, embedding_dim, neighbors } = await eventually(async () => {
      const { headers, body } = await hall.get(`/neighbors/${self.id}?k=2`);
      assert.ok(body.embedding_dim && !headers.has('x-guildhall-stale'));
      return body;
    });
    assert.deepEqual([method, embedding_dim], ['Xenova/all-MiniLM-L6-v2 cosine', 384]);
    assert.deepEqual(neighbors.map(({ agent_id }) => agent_id).sort(), [profiled.id, poster.id].sort());
  });

  it('finds every real card and server.json first by its description', { skip: withoutSamples }, async () => {
    const imported = [];
    for (const [folder, path] of [
      ['cards', '/v1/agents'],
      ['mcp', '/v1/mcp'],
    ]) {
      for (const name of readdirSync(samplePath(folder)).filter((name) => name.endsWith('.json'))) {
        const file = JSON.parse(readFileSync(samplePath(`${folder}/${name}`), 'utf8'));
        const { status, body } = await hall.post(
          `${path}/import`,
          folder === 'cards' ? { card: file } : file,
          hall.admin,
        );
        if (status < 300) imported.push(`${path}/${body.id}`);
      }
    }
    assert.ok(imported.length > 30, `${imported.length}`);
    await isReady();
    for (const path of imported) {
      const { description } = await hall.read(path);
      // Some samples are versions of one another, with the same description.
      const { results } = await search(hall, description.slice(0, 2000));
      assert.equal(results[0].description, description.slice(0, 2000), path);
    }
  });
});
