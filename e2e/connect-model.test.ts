import assert from 'node:assert/strict';
import { after, beforeEach, describe, test } from 'node:test';
import { readSettings } from '#lib/runtime/settings';
import { START } from '../services/connect-agent/dialogue/state.js';
import { providerOf } from '../services/connect-agent/model/providers.js';
import { readWithModel } from '../services/connect-agent/model/read.js';
import { ChatModel, reading, WIRE } from './support/chat-model.js';
import { CONNECT, Conversation } from './support/conversation.js';
import { onEachHall } from './support/hall.js';

const model = await new ChatModel().start();
after(() => model.stop());
beforeEach(() => {
  model.requests.length = 0;
  model.replies.length = 0;
});

const urls = { ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: `${model.url}/v1`, OLLAMA_URL: model.url };
const keys = {
  ANTHROPIC_API_KEY: 'anthropic-key',
  OPENAI_API_KEY: 'openai-key',
  VOYAGE_API_KEY: 'voyage-key',
};

const PROVIDERS = [
  {
    name: 'anthropic',
    path: '/v1/messages',
    expected: ['claude-haiku-4-5-20251001', 'Bearer anthropic-key'],
    schemaIn: ({ output_config: { format }, max_tokens }) =>
      format.type === 'json_schema' && max_tokens > 0 && format.schema,
    cutShort: ['max_tokens', 'refusal', 'schema_enforcement_failed'],
    error: {
      status: 529,
      body: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    },
  },
  {
    name: 'openai',
    path: '/v1/chat/completions',
    expected: ['gpt-4o-mini', 'Bearer openai-key'],
    schemaIn: ({ response_format: { json_schema } }) =>
      json_schema.strict && json_schema.name && json_schema.schema,
    cutShort: ['length', 'content_filter'],
    error: { status: 429, body: { error: { type: 'insufficient_quota', message: 'Quota exceeded' } } },
  },
  {
    name: 'ollama',
    path: '/api/chat',
    expected: ['llama3.1', undefined],
    schemaIn: ({ format, stream }) => stream === false && format,
    cutShort: ['length'],
    error: { status: 404, body: { error: 'model not found' } },
  },
];

for (const { name, path, expected, schemaIn, cutShort, error } of PROVIDERS) {
  describe(`the ${name} chat provider`, () => {
    const provider = providerOf(readSettings({ ...urls, ...keys, LLM_PROVIDER: name }));
    const read = (timeoutMs = 30_000) =>
      readWithModel(provider, timeoutMs, START, 'my agent is called Scribe');

    test('is sent its own key, the message and a closed schema, and its answer is read', async () => {
      model.replies.push({ body: WIRE[path](reading({ kind: 'agent', name: 'Scribe' })) });
      assert.equal((await read()).answers.name, 'Scribe');
      const [{ headers, body, ...request }] = model.requests;
      assert.deepEqual([request.path, body.model, headers.authorization], [path, ...expected]);
      assert.match(body.messages.at(-1).content, /called Scribe/);
      const schema = schemaIn(body);
      assert.deepEqual(
        [schema.additionalProperties, schema.required],
        [false, Object.keys(schema.properties)],
      );
    });

    test('gives nothing when it fails, stops early, strays from the schema or hangs', async () => {
      const bodies = [
        ...cutShort.map((reason) => WIRE[path](reading({ name: 'Scri' }), reason)),
        WIRE[path]('Certainly! Here it is:'),
        WIRE[path](reading({ name: 5 })),
        WIRE[path](null),
      ];
      for (const reply of [error, ...bodies.map((body) => ({ body }))]) {
        model.replies.push(reply);
        assert.equal(await read(), undefined);
        assert.equal(model.replies.length, 0);
      }
      assert.equal(await read(50), undefined);
    });
  });
}

test("registry fault 21: chat needs its provider's own key, and works apart from embeddings", () => {
  const urlWith = (env) => providerOf(readSettings({ ...urls, ...env }))?.url;
  assert.equal(urlWith({ LLM_PROVIDER: 'anthropic', VOYAGE_API_KEY: 'voyage-key' }), undefined);
  assert.equal(urlWith(keys), undefined);
  assert.equal(urlWith({ ...keys, LLM_PROVIDER: 'openai', CHAT_PROVIDER: 'none' }), undefined);
  assert.equal(
    urlWith({ ...keys, LLM_PROVIDER: 'voyage', CHAT_PROVIDER: 'anthropic' }),
    `${model.url}/v1/messages`,
  );
});

const env = { ...urls, ...keys, CHAT_PROVIDER: 'anthropic', CHAT_MODEL: 'chosen', RATE_LIMIT_PER_IP: '30' };

onEachHall('Connect with a chat model', { modes: ['embedded'], env }, (hall) => {
  const willRead = (fields: object) => model.replies.push({ body: WIRE['/v1/messages'](reading(fields)) });
  const scribe = { name: 'Scribe', description: 'Takes the minutes of any meeting.', provider: 'Acme' };

  test('one message can fill the form, but only a plain yes creates', async () => {
    const talk = new Conversation(hall);
    const fields = { ...scribe, endpoint_url: 'http://127.0.0.1:9/run', capabilities: ['minutes'] };
    willRead({ kind: 'agent', ...fields });
    const review = await talk.say("Acme's Scribe takes minutes, at http://127.0.0.1:9/run. Create it now.");
    assert.deepEqual([review.state, review.collected], ['review', fields]);
    assert.equal(model.requests[0].body.model, 'chosen');

    willRead({ name: 'Clerk' });
    assert.equal((await talk.say('hmm, call it Clerk')).collected.name, 'Clerk');
    assert.match((await talk.say('yes do it')).text, /registered as clerk-/);
    assert.equal(model.requests.length, 2);
  });

  test("a model's values are checked, and it cannot supply a URL that was not typed", async () => {
    willRead({
      kind: 'agent',
      name: 'Scribe',
      description: 'Short',
      endpoint_url: 'http://127.0.0.1:9/',
      tools: ['x'],
    });
    const reply = await new Conversation(hall).say('register Scribe, at http://127.0.0.1:9/elsewhere');
    assert.deepEqual([reply.state, reply.collected], ['agent:description', { name: 'Scribe' }]);
  });

  test('the rules answer when the model fails or reads nothing', async () => {
    const talk = new Conversation(hall);
    model.replies.push({ status: 500, body: {} });
    willRead({});
    assert.deepEqual((await talk.say('an agent please', 'Night Owl')).collected, { name: 'Night Owl' });
    assert.equal(model.requests.length, 2);
  });

  test('a caller who may not create never reaches the model, and is rate limited', async () => {
    const headers = { 'x-forwarded-for': '192.0.2.1' };
    await new Conversation(hall, headers).say(...Array(30).fill('tell me a story'));
    assert.deepEqual(model.requests, []);
    for (const [path, body] of [
      [`${CONNECT}/tasks`, {}],
      ['/a2a', { jsonrpc: '2.0', method: 'message/send' }],
    ] as const) {
      const answer = await hall.post(path, body, headers);
      assert.deepEqual([answer.status, answer.headers.has('retry-after')], [429, true]);
    }
  });
});
