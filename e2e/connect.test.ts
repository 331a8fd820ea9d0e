import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { A2aAgent } from './support/a2a-agent.js';
import { answersFor, CONNECT, Conversation, rpc, tokenWith } from './support/conversation.js';
import { type Json, onEachHall } from './support/hall.js';

onEachHall('Connect', { replicas: { 'connect-agent': 2 } }, (hall) => {
  const named = async (name: string): Promise<Json[]> =>
    (await hall.read('/v1/agents?limit=100')).agents.filter((agent) => agent.name === name);

  test('it asks for each field, shows a review and creates the agent for its caller', async () => {
    const headers = await tokenWith(hall, 'write');
    const talk = new Conversation(hall, headers);
    const turns: [string, string, RegExp][] = [
      ['', 'start', /agent/],
      ['I would like to add an Agent', 'agent:name', /name/],
      ['Ledger Bot', 'agent:description', /description/],
      ['Too short', 'agent:description', /20/],
      ['Reconciles invoices against bank statements.', 'agent:provider', /provider/],
      ['Acme', 'agent:endpoint_url', /endpoint/],
      ['javascript:alert(1)', 'agent:endpoint_url', /will not do/],
      ['http://user:secret@127.0.0.1/', 'agent:endpoint_url', /will not do/],
      ['http://127.0.0.1:9/run', 'agent:capabilities', /capabilit/],
      ['billing, audit,, ', 'review', /Ledger Bot.*create/s],
    ];
    for (const [text, state, wording] of turns) {
      const reply = await talk.say(text);
      assert.deepEqual([reply.state, reply.status.state], [state, 'input-required'], text);
      assert.match(reply.text, wording);
    }

    const done = await talk.say('Yes please!');
    const [agent] = await named('Ledger Bot');
    assert.deepEqual([done.state, done.status.state, done._agennect.mode], ['done', 'completed', 'builtin']);
    assert.ok(done.text.includes(`${hall.url}/agents/${agent.id}/.well-known/agent.json`));
    assert.deepEqual(
      [agent.endpoint_url, agent.capabilities],
      ['http://127.0.0.1:9/run', ['audit', 'billing']],
    );
    assert.equal((await hall.request('PUT', `/agents/${agent.id}`, { version: '2' }, headers)).status, 200);
    const { entries } = await hall.read(`/admin/audit?action=agent.create&target_id=${agent.id}`, hall.admin);
    assert.equal(entries[0].after.via, 'connect-agent');
    const { invocations } = await hall.read(`${CONNECT}/invocations`);
    assert.equal(invocations.find(({ id }) => id === done._agennect.invocation_id).status, 'success');

    assert.equal((await talk.say('agent', 'yes')).state, 'done');
    assert.equal((await named('Ledger Bot')).length, 1);
  });

  test('registry fault 9: a part with `kind` is read, and the id names the conversation', async () => {
    const id = randomUUID();
    const say = async (text) =>
      (
        await hall.post(`/v1${CONNECT}/tasks`, {
          id,
          message: { parts: [{ kind: 'data' }, { kind: 'text', text }] },
        })
      ).body;
    await say('agent');
    const reply = await say('  Kindly  ');
    assert.deepEqual(
      [reply.id, reply.metadata.session_id, reply.metadata.collected],
      [id, id, { name: 'Kindly' }],
    );
  });

  test('registry fault 12: creating needs write scope, and the answers wait for it', async () => {
    const reader = new Conversation(hall, await tokenWith(hall, 'read'));
    assert.match((await reader.say(...answersFor('Unowned'), 'yes')).text, /write scope/);
    const anonymous = new Conversation(hall, {});
    const refused = await anonymous.say(...answersFor('Unowned'), 'yes');
    assert.deepEqual([refused.state, await named('Unowned')], ['review', []]);
    assert.match(refused.text, /token/);

    assert.equal((await new Conversation(hall, hall.admin, anonymous.session).say('yes')).state, 'done');
    assert.equal((await named('Unowned')).length, 1);
  });

  test("registry fault 13: another caller's session id shows nothing and takes no turn", async () => {
    const callers = [
      await tokenWith(hall, 'write'),
      await tokenWith(hall, 'write'),
      {},
      { 'x-forwarded-for': '192.0.2.7' },
    ];
    const talks = callers.map((headers) => new Conversation(hall, headers, 'shared')).reverse();
    for (const [index, talk] of talks.entries()) {
      assert.deepEqual((await talk.say('')).collected, {});
      await talk.say('agent', `Secret ${index}`);
    }
    for (const [index, talk] of talks.entries())
      assert.deepEqual((await talk.say('')).collected, { name: `Secret ${index}` });
  });

  test('registry fault 34: answers match whole words, and cancel works at any step', async () => {
    const talk = new Conversation(hall);
    assert.equal(
      (await talk.say('agent', 'Hasty', 'Does things before it is asked to.', 'Acme', 'None', 'NONE')).state,
      'review',
    );
    for (const text of ['yikes, wrong name', 'yes, but not yet', 'google it', 'nobody'])
      assert.equal((await talk.say(text)).state, 'review');
    assert.equal((await talk.say('No.')).state, 'done');

    const answers = answersFor('Hasty');
    for (let given = 0; given <= answers.length; given++) {
      const reply = await new Conversation(hall).say(...answers.slice(0, given), 'Cancel');
      assert.deepEqual([reply.state, reply.collected], ['done', {}]);
    }
    assert.deepEqual([await named('Hasty'), await named('Cancel')], [[], []]);
    assert.deepEqual((await new Conversation(hall).say('agent', '"cancel"')).collected, { name: 'cancel' });
  });

  test('registry fault 34: any answer can be edited, at any step', async () => {
    const talk = new Conversation(hall);
    const early = await talk.say('agent', 'Frist', 'change the name to First');
    assert.deepEqual([early.state, early.collected], ['agent:description', { name: 'First' }]);
    assert.equal((await talk.say('back')).state, 'agent:name');
    await talk.say(...answersFor('Second').slice(1));
    assert.equal((await talk.say('edit provider')).state, 'agent:provider');
    assert.equal((await talk.say('Initech')).state, 'review');
    await talk.say('no, change name: Third', 'edit description: short', 'ok');
    const [agent] = await named('Third');
    assert.deepEqual([agent.provider, agent.description], ['Initech', answersFor('')[2]]);
  });

  test('registry fault 34: it registers an MCP server', async () => {
    const talk = new Conversation(hall);
    assert.equal(
      (await talk.say('an MCP server for my agent', 'Files', 'Reads files', 'pigeon')).state,
      'mcp:transport',
    );
    await talk.say('HTTP', 'http://127.0.0.1:9/mcp', 'read, list');
    assert.equal((await talk.say('change transport to stdio')).state, 'mcp:package_url');
    const { text } = await talk.say('none', 'yes');
    const server = await hall.read(text.match(/http\S+$/)[0]);
    assert.deepEqual(
      [server.name, server.transport, server.config_url, server.tools],
      ['Files', 'stdio', null, [{ name: 'read' }, { name: 'list' }]],
    );
  });

  test('it imports a card, but only from an address that the caller may reach', async (t) => {
    const agent = await new A2aAgent().start({ name: 'Carded' });
    t.after(() => agent.stop());
    const offer = `Please add ${agent.origin}/.well-known/agent-card.json.`;

    const refused = await new Conversation(hall, await tokenWith(hall, 'write')).say(offer, 'yes');
    assert.deepEqual([refused.state, await named('Carded')], ['review', []]);
    assert.match(refused.text, /OUTBOUND_ALLOW/);
    assert.equal((await new Conversation(hall).say(offer, 'yes')).state, 'done');
    assert.equal((await named('Carded'))[0].endpoint_url, agent.endpoint);
  });

  test('it finds an agent without losing its place, and so does the greeter', async () => {
    const description = 'Translates maritime\ncontracts into Norwegian';
    const { body } = await hall.post('/agents', { name: 'Tolk', provider: 'Acme', description }, hall.admin);
    const question = 'Find me an agent that translates maritime contracts';
    const talk = new Conversation(hall, {});
    const found = await talk.say('agent', 'Mine', question);
    assert.ok(
      found.text.includes(
        `1. Tolk: Translates maritime contracts into Norwegian\n   ${hall.url}/v1/agents/${body.id}`,
      ),
      found.text,
    );
    assert.deepEqual([found.state, found.collected], ['agent:description', { name: 'Mine' }]);
    assert.equal((await talk.say('Find cheap flights for any traveller')).state, 'agent:provider');

    const { result } = await rpc(hall, '/a2a', 'message/send', { message: { parts: [{ text: question }] } });
    assert.equal(result.artifacts[0].parts[0].data.results[0].id, body.id);
  });

  test('many confirmations at once create one agent', async () => {
    const talk = new Conversation(hall);
    await talk.say(...answersFor('Only One'));
    const turn = { id: talk.session, message: { parts: [{ text: 'yes' }] } };
    const answers = await Promise.all(
      Array.from({ length: 8 }, () => hall.post(`${CONNECT}/tasks`, turn, hall.admin)),
    );
    assert.deepEqual(
      answers.filter(({ status }) => status !== 200 && status !== 429),
      [],
    );
    assert.equal((await named('Only One')).length, 1);
  });

  test('a yes that is repeated after its turn was lost creates nothing more', async () => {
    const [agent, server] = [new Conversation(hall), new Conversation(hall)];
    const replies = [
      (await agent.say(...answersFor('Just Once'), 'yes')).text,
      (await server.say('mcp', 'Just Once', 'Reads files', 'stdio', 'none', 'none', 'yes')).text,
    ];
    // As if the service had died between the registry's commit and its own.
    await hall.sql(
      `UPDATE connect_agent.tasks SET dialogue = replace(dialogue, '"isDone":true', '"isDone":false')
       WHERE context IN ($1, $2)`,
      [agent, server].map(({ session }) => JSON.stringify(session)),
    );
    assert.deepEqual([(await agent.say('yes')).text, (await server.say('yes')).text], replies);
    assert.match(replies[1], /^Done/);
    assert.equal((await named('Just Once')).length, 1);

    await new Conversation(hall).say(...answersFor('Just Once'), 'yes');
    assert.equal((await named('Just Once')).length, 2);
  });

  test('odd input gets a clear answer', async () => {
    for (const body of ['{', 'null', '[]', { message: { parts: 5 } }, { id: 'x'.repeat(201) }])
      assert.equal((await hall.post(`${CONNECT}/tasks`, body)).status, 400, JSON.stringify(body));
    assert.equal((await hall.post(`${CONNECT}/tasks`, { pad: 'x'.repeat(70_000) })).status, 413);
    assert.equal((await hall.post(`${CONNECT}/tasks`, {})).body.metadata.connect_state, 'start');
    const talk = new Conversation(hall, hall.admin, '\0\ud800');
    assert.equal((await talk.say('find \0\ud800', 'agent', 'x'.repeat(5000))).state, 'agent:name');
  });

  test('registry fault 13: a conversation outlives a restart, and expires after a day', async () => {
    const [kept, expired] = [new Conversation(hall), new Conversation(hall)];
    for (const talk of [kept, expired]) await talk.say('agent', 'Patient');
    const age = 'UPDATE connect_agent.tasks SET updated_at = updated_at - 86400000 WHERE context = $1';
    await hall.sql(age, [JSON.stringify(expired.session)]);
    if (hall.mode === 'cluster') {
      const { status, body } = await hall.without('connect-agent', () =>
        hall.post('/a2a', { jsonrpc: '2.0', id: 1, method: 'message/send' }),
      );
      assert.deepEqual([status, body.error.message], [503, 'the connect-agent service is unavailable']);
    }
    assert.deepEqual((await kept.say('')).collected, { name: 'Patient' });
    assert.equal((await expired.say('')).state, 'start');
  });
});
