import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, it } from 'node:test';
import { Lifetime } from '#lib/runtime/lifetime';
import { readSettings } from '#lib/runtime/settings';
import { measureRetrieval } from '../bench/retrieval.js';
import { scratchFolder } from '../deploy/local/stores.js';
import { chooseEmbedder } from '../services/search/embedders/choose.js';
import { DEFAULT_MODEL } from '../services/search/embedders/local.js';
import { Model } from '../services/search/embedders/model.js';
import { cosine, toVector } from '../services/search/vectors/vector.js';
import { conceptsIn, EmbeddingServer } from './support/embedding-server.js';
import { REAL_MODEL } from './support/model.js';
import { withoutSamples } from './support/paths.js';

let lifetime;
let server;

const embedderFor = (env) =>
  chooseEmbedder(
    readSettings({ DATA_DIR: scratchFolder(lifetime), ...env }),
    lifetime,
    new AbortController().signal,
  );

/** Every provider's address is the loopback server's. */
const onLoopback = (env) =>
  embedderFor({
    OPENAI_BASE_URL: `${server.url}/v1`,
    VOYAGE_BASE_URL: `${server.url}/v1`,
    OLLAMA_URL: server.url,
    HF_ENDPOINT: server.url,
    ...env,
  });

describe('embedders', () => {
  beforeEach(async () => {
    lifetime = new Lifetime();
    server = await new EmbeddingServer().start();
    lifetime.onStop(() => server.stop());
  });
  afterEach(() => lifetime.stop());

  const TEXTS = ['rain', 'invoice'];
  const voyage = {
    path: '/v1/embeddings',
    key: 'Bearer v',
    body: { model: 'voyage-4', input: TEXTS, input_type: 'query' },
  };
  const PROVIDERS = [
    { env: { LLM_PROVIDER: 'voyage', VOYAGE_API_KEY: 'v' }, ...voyage },
    {
      ...voyage,
      env: { LLM_PROVIDER: 'anthropic', VOYAGE_API_KEY: 'v', ANTHROPIC_API_KEY: 'a', EMBEDDING_DIMS: '256' },
      body: { ...voyage.body, output_dimension: 256 },
    },
    {
      env: { LLM_PROVIDER: 'openai', OPENAI_API_KEY: 'o', EMBEDDING_DIMS: '16' },
      path: '/v1/embeddings',
      key: 'Bearer o',
      body: { model: 'text-embedding-3-small', input: TEXTS, dimensions: 16 },
    },
    {
      env: { LLM_PROVIDER: 'ollama', OPENAI_API_KEY: 'o' },
      path: '/api/embed',
      body: { model: 'nomic-embed-text', input: ['search_query: rain', 'search_query: invoice'] },
    },
    {
      env: { LLM_PROVIDER: 'ollama', EMBEDDING_MODEL: 'all-minilm' },
      path: '/api/embed',
      body: { model: 'all-minilm', input: TEXTS },
    },
  ];
  for (const { env, path, key, body } of PROVIDERS) {
    it(`${env.LLM_PROVIDER} asks for ${body.model} in its documented form, and reads the vectors in order`, async () => {
      const vectors = await onLoopback(env).embed(TEXTS, 'query');
      assert.deepEqual(
        vectors,
        TEXTS.map((text) => conceptsIn(text, Number(env.EMBEDDING_DIMS ?? 8))),
      );
      const [sent] = server.requests;
      assert.deepEqual([sent.path, sent.headers.authorization, sent.body], [path, key, body]);
    });
  }

  it('registry fault 21: an Anthropic key never goes to Voyage, and the local model stands in', async () => {
    const embedder = onLoopback({
      LLM_PROVIDER: 'anthropic',
      ANTHROPIC_API_KEY: 'sk-ant-secret',
      EMBEDDING_MODEL: 'voyage-3',
    });
    await assert.rejects(embedder.open(), /answered 404/);
    await assert.rejects(
      onLoopback({ LLM_PROVIDER: 'voyage', ANTHROPIC_API_KEY: 'sk-ant-secret' }).open(),
      /VOYAGE_API_KEY is not set/,
    );
    assert.deepEqual(
      server.requests.map(({ path }) => path),
      [`/${DEFAULT_MODEL}/resolve/main/tokenizer.json`],
    );
    assert.doesNotMatch(JSON.stringify(server.requests), /sk-ant/);
  });

  it("names the provider's status in an error, but not the key", async () => {
    server.status = 401;
    const { message } = await onLoopback({ LLM_PROVIDER: 'openai', OPENAI_API_KEY: 'sk-secret' })
      .embed(TEXTS, 'query')
      .catch((error) => error);
    assert.match(message, /OpenAI answered 401.*refused for Bearer/);
    assert.doesNotMatch(message, /sk-secret/);
  });

  it('skips a text that the provider refuses, but not every text of a provider that refuses all', async () => {
    const model = new Model(onLoopback({ LLM_PROVIDER: 'openai' }));
    const space = await model.open();
    const vectors = await model.embed(['rain', 'unspeakable rain', '', 'invoice'], 'document', space);
    assert.deepEqual(
      vectors.map((vector) => vector.indexOf(127)),
      [0, -1, 7, 1],
    );

    server.status = 400;
    await assert.rejects(model.embed(['rain'], 'document', space), /answered 400/);
    assert.ok(model.isResting);
  });

  it('mock counts lower-cased words of two letters or more', async () => {
    const [counts] = await embedderFor({ LLM_PROVIDER: 'mock', EMBEDDING_DIMS: '64' }).embed(
      ['Rain, a RAIN; 天気'],
      'query',
    );
    assert.equal(counts.length, 64);
    assert.deepEqual([...counts].filter(Boolean).sort(), [1, 2]);
  });

  it('local downloads its model once, keeps nothing of a bad download, and then works offline', async () => {
    await embedderFor(REAL_MODEL).open();
    const source = join(REAL_MODEL.MODEL_DIR, DEFAULT_MODEL);
    let isPortal = true;
    const hub = createServer((req, res) =>
      res.end(
        isPortal
          ? '<html>Please sign in</html>'
          : readFileSync(join(source, req.url.split('/resolve/main/')[1])),
      ),
    );
    await once(hub.listen(0, '127.0.0.1'), 'listening');
    lifetime.onStop(() => hub.close().closeAllConnections());

    const DATA_DIR = scratchFolder(lifetime);
    const embedder = embedderFor({ DATA_DIR, HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` });
    await assert.rejects(embedder.open());
    assert.deepEqual(readdirSync(join(DATA_DIR, 'models', 'Xenova')), []);
    isPortal = false;
    const name = await embedder.open();
    const folder = join(DATA_DIR, 'models', DEFAULT_MODEL);
    assert.ok(existsSync(folder));

    const offline = onLoopback({ EMBEDDING_MODEL: folder });
    assert.equal(await offline.open(), name);
    assert.deepEqual(server.requests, []);
    const texts = ['a puppy', 'a young dog', 'quarterly tax filing', 'word '.repeat(2000), 'погода, 天気'];
    const [puppy, dog, tax, long, unknown] = (await offline.embed(texts, 'document')).map(toVector);
    assert.ok(cosine(puppy, dog) > 0.6 && cosine(puppy, tax) < 0.2);
    assert.equal(long.length, 384);
    assert.equal(cosine(unknown, unknown), 0);
  });

  it('the default reaches hit@5 of 0.75 on a quarter of the ToolE queries, and beats either half', {
    skip: withoutSamples,
  }, async () => {
    const { keywords, vectors, both } = (await measureRetrieval(4)).hitRates;
    assert.ok(both.at5 >= 0.75, `${both.at5}`);
    for (const half of [keywords, vectors]) assert.ok(both.at1 >= half.at1 && both.at5 >= half.at5);
  });
});
