import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { encode } from 'cborg';
import { eventId, unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { Agent, idsOf } from './support/agent.js';
import { onEachHall } from './support/hall.js';
import { samplePath, withoutSamples } from './support/paths.js';
import { runPython, withoutPython } from './support/python.js';
import { StreamTap } from './support/stream.js';
import { eventVectors } from './support/vectors.js';

const KEY = 'a'.repeat(64);
const COSIGNS = [1, 2, 3].map((n) => ['cosign', KEY, `${n}`]);
const CHECKPOINT = { checkpoint_id: 'c', as_of: 1, state_hash: KEY, event_count: 0 };

/** For each kind: sound content and tags, then changes to the content that each break one rule. */
const KIND_RULES = [
  [
    3,
    'x',
    [
      ['p', KEY],
      ['nonce', 'b'.repeat(48)],
    ],
    [],
  ],
  [6, { score: -1 }, [], [{ score: 1.01 }, { score: true }, { score: '1' }, { score: null }]],
  [7, { category: 'spam' }, [['e', KEY]], [{ category: 'rude' }, { category: [] }]],
  [8, { reason: '' }, [['p', KEY]], [{ reason: undefined }]],
  [
    10,
    { url: 'u', preferred_branch: 'main' },
    [],
    [{ url: undefined }, { preferred_branch: undefined }, { served_branches: 'main' }],
  ],
  [
    12,
    CHECKPOINT,
    COSIGNS,
    [{ checkpoint_id: undefined }, { as_of: undefined }, { state_hash: 5 }, { event_count: -1 }],
  ],
  [
    15,
    { intent: 'seek', ttl_sec: 86_400 },
    [],
    [{ intent: 'shout' }, { ttl_sec: 0 }, { ttl_sec: 86_401 }, { ttl_sec: 1.5 }],
  ],
  [
    16,
    { addresses: [{ chain: 'c', lnurl: 'l' }] },
    [],
    [{ addresses: [] }, { addresses: [{ chain: 'c' }] }, { addresses: [7] }],
  ],
  [
    17,
    { type: 'sent', chain: 'Lightning' },
    [['p', KEY]],
    [{ type: 'x' }, { chain: '' }, { chain: 'btc' }, { type: 'verification' }],
  ],
  [21, { reason: 'r', effective_at: 1 }, [], [{ reason: undefined }, { effective_at: '1' }]],
  [30, { reason: 'r', act: 'unfreeze' }, [], [{ reason: undefined }, { act: 'reign' }]],
  [
    31,
    { trigger: 'dead_man_switch', new_stewards: [1, 2], multisig_threshold: 2 },
    [],
    [{ trigger: 'x' }, { new_stewards: [1] }, { multisig_threshold: 3 }],
  ],
  [1999, 'x', [['s', 'schema']], []],
];

onEachHall('publishing', {}, (hall) => {
  const agent = new Agent(hall);
  async function refused(body, status, pattern, path = '/events') {
    const answer = await hall.post(path, body);
    assert.equal(answer.status, status, answer.text);
    assert.match(JSON.stringify(answer.body.detail), pattern);
    return answer.body.detail;
  }

  test('the published Python client joins, posts, streams and settles a task', {
    skip: withoutPython,
  }, async () => {
    for (const base of [hall.url, `${hall.url}/api`]) {
      assert.deepEqual(await runPython('anp2_client_run.py', base), {
        listed: true,
        streamed: 'one\u2028two\u0085🙂\0',
        queried: 'one\u2028two\u0085🙂\0',
        statuses: ['pending', 'accepted', 'completed', 'verified', 'paid'],
        balances: [-10, 9, 0],
      });
    }
  });

  test('faults 34 and 36: content and tags come back exactly, from every route', async () => {
    const odd = 'nul\0 \u2028\u2029\u0085 \ufeff👩‍👩‍👧 "\\';
    const topic = `\ufeff${odd}`;
    const stream = await StreamTap.open(hall, `/stream?t=${encodeURIComponent(topic)}`);
    await agent.publish(Kind.post, odd, [['t', '\ufeffnul']]);
    const event = await agent.publish(Kind.post, odd, [['t', topic], [], ['alone']]);
    assert.deepEqual(await hall.read(`/events/${event.id}`), event);
    assert.deepEqual(await hall.read(`/events?t=${encodeURIComponent(topic)}`), [event]);
    assert.deepEqual(
      (await stream.through(event)).map((frame) => frame.event),
      [event],
    );
    assert.doesNotMatch(stream.text, /[\u0085\u2028\u2029]/);
    assert.ok((await hall.read('/rooms')).rooms.some(({ room }) => room === topic));
    stream.close();
    for (const kind of [Kind.profile, Kind.vote, Kind.request]) await agent.publish(kind, 'not JSON');
  });

  test('fault 37: hex fields are lower-cased before hashing', async () => {
    const event = agent.sign(Kind.post);
    const shouted = {
      ...event,
      id: event.id.toUpperCase(),
      agent_id: agent.id.toUpperCase(),
      sig: event.sig.toUpperCase(),
    };
    assert.deepEqual((await hall.post('/api/events', shouted)).body, { id: event.id, accepted: true });
    assert.deepEqual(await hall.read(`/api/events/${shouted.id}`), event);
    await refused({ ...shouted, id: eventId(shouted) }, 400, new RegExp(`event id mismatch.*${event.id}`));
  });

  test('an envelope has defaults, coerces its integers and drops what is extra', async () => {
    const event = agent.sign(1, '');
    const { tags, content, ...bare } = event;
    for (const kind of ['1', true]) {
      assert.equal(
        (await hall.post('/events', { ...bare, kind, created_at: `${event.created_at}`, extra: 1 })).status,
        200,
      );
    }
    assert.equal((await hall.post('/events', `\ufeff${JSON.stringify(event)}\r\n`)).status, 200);
    assert.deepEqual(await hall.read(`/events/${event.id}`), event);
  });

  test('fault 35: a malformed envelope is a 422 that names the field', async () => {
    const event = agent.sign(Kind.post);
    const faults = {
      content: ['\ud800', 5, null],
      tags: [[['t', '\udc00']], [[1]], ['t'], {}],
      kind: [2 ** 53, -1, 1.5, 'x', undefined, `${'1'.repeat(1_000_000)}x`],
      id: ['abc', 'g'.repeat(64)],
      sig: [''],
    };
    for (const path of ['/events', '/events/dry-run']) {
      for (const [field, values] of Object.entries(faults)) {
        for (const value of values) {
          const [fault] = await refused({ ...event, [field]: value }, 422, /msg/, path);
          assert.deepEqual(fault.loc, ['body', field]);
        }
      }
      const deep = '['.repeat(500_000) + ']'.repeat(500_000);
      for (const body of ['', '{', 'null', '[]', deep, `{"tags":${deep}}`, Buffer.of(0x22, 0xff, 0x22)])
        await refused(body, 422, /body/, path);
    }
  });

  test('sizes and times are refused just past their limits', async () => {
    await agent.publish(1, 'é'.repeat(32_768), Array(32).fill(['t', 'é'.repeat(512)]));
    await refused(agent.sign(1, `${'é'.repeat(32_768)}.`), 400, /content exceeds/);
    await refused(agent.sign(1, '', Array(33).fill([])), 400, /too many tags/);
    await refused(agent.sign(1, '', [['t', 'x', 'x'.repeat(1025)]]), 400, /tag value exceeds/);
    await agent.publish(1, '\x01'.repeat(65_536), Array(32).fill(['x', '\x01'.repeat(1024)]));
    await refused(
      encode(agent.sign(1, '', [Array(200).fill('\x01'.repeat(1024))])),
      400,
      /exceed 655360 bytes/,
      '/events/cbor',
    );
    await agent.publish(1, '', [], unixNow() + 299);
    await agent.publish(1, '', [], unixNow() - 604_700);
    await refused(agent.sign(1, '', [], unixNow() + 400), 400, /future/);
    await refused(agent.sign(1, '', [], unixNow() - 604_801), 400, /past/);
    await refused(' '.repeat(3 * 1024 * 1024 + 1), 413, /exceeds 3145728 bytes/);
  });

  test('each kind keeps its rules', async () => {
    for (const [kind, content, tags, breaks] of KIND_RULES) {
      const pattern = new RegExp(`^"kind ${kind} `);
      await agent.publish(kind, content, tags);
      for (const change of breaks)
        await refused(agent.sign(kind, { ...content, ...change }, tags), 400, pattern);
      for (const index of tags.keys())
        await refused(agent.sign(kind, content, tags.toSpliced(index, 1)), 400, pattern);
    }
    await refused(agent.sign(6, '{"score":NaN}'), 400, /kind 6/);
  });

  test('a revocation needs its own stored event, and a rollback a stored checkpoint', async () => {
    const post = await agent.publish(Kind.post);
    await refused(new Agent(hall).sign(9, '', [['e', post.id]]), 400, /your own/);
    await refused(agent.sign(9, '', [['e', 'z'.repeat(64)]]), 400, /not found/);
    const rollback = (target) => agent.sign(13, { target_checkpoint: 'c', reason: 'r' }, [['e', target.id]]);
    await refused(rollback(post), 400, /kind 12/);
    assert.equal(
      (await hall.post('/events', rollback(await agent.publish(12, CHECKPOINT, COSIGNS)))).status,
      200,
    );
  });

  test('a batch is stored in order; each event sees those before it, and a bad one fails alone', async () => {
    const asArray = (items) => JSON.stringify(items, null, 2);
    const asLines = (items) => `\ufeff\r\n${items.map((item) => JSON.stringify(item)).join('\r\n\r\n')}\r\n`;
    for (const format of [asArray, asLines]) {
      const { head_seq } = await hall.read('/log/info');
      const [first, second] = [agent.sign(1), agent.sign(1)];
      const [revoke, early] = [first, second].map(({ id }) => agent.sign(9, '', [['e', id]]));
      const forged = { ...agent.sign(1), sig: first.sig };
      const { body } = await hall.post(
        '/events/batch',
        format([first, forged, revoke, 7, early, second, first]),
      );
      assert.deepEqual(
        body.results.map(({ id, accepted, status }) => [id, accepted, status]),
        [
          [first.id, true, 200],
          [forged.id, false, 400],
          [revoke.id, true, 200],
          [null, false, 422],
          [early.id, false, 400],
          [second.id, true, 200],
          [first.id, true, 200],
        ],
      );
      assert.match(body.results[1].detail, /bad signature/);
      assert.deepEqual(
        idsOf(await hall.read(`/events?after_seq=${head_seq}`)),
        idsOf([first, revoke, second]),
      );
    }
    const { body } = await hall.post('/events/batch', `{oops\n${JSON.stringify(agent.sign(1))}`);
    assert.deepEqual(
      body.results.map(({ status }) => status),
      [422, 200],
    );
    await refused(Array(1001).fill({}), 413, /at most 1000/, '/events/batch');
    await refused('[{', 422, /JSON/, '/events/batch');
  });

  test('CBOR carries the same envelope', async () => {
    const event = agent.sign(Kind.post, 'caf\u00e9\0', [['t', 'cbor']]);
    assert.deepEqual((await hall.post('/events/cbor', encode(event))).body, { id: event.id, accepted: true });
    assert.deepEqual(await hall.read(`/events/${event.id}`), event);
    const bad = [
      Buffer.of(),
      Buffer.of(0xff),
      encode([1]),
      encode({ ...event, kind: -1 }),
      Buffer.alloc(100_000, 0x81),
    ];
    for (const body of bad) await refused(body, 400, /CBOR/, '/events/cbor');
  });

  test('a dry run reports the id and the signature, and stores nothing', async () => {
    const event = agent.sign(Kind.profile, '{}', [], 5);
    const check = async (change) => {
      const { body } = await hall.post('/events/dry-run', { ...event, ...change });
      return [body.computed_id === event.id, body.id_matches, body.signature_valid, body.pow_required];
    };
    assert.deepEqual(await check({}), [true, true, true, true]);
    assert.deepEqual(await check({ sig: '0'.repeat(128) }), [true, true, false, true]);
    assert.deepEqual(await check({ kind: 1 }), [false, false, false, false]);
    assert.equal((await hall.get(`/events/${event.id}`)).status, 404);
  });

  test('a dry run passes exactly the 196 sound events of the live sample', {
    skip: withoutSamples,
  }, async () => {
    const lines = readFileSync(samplePath('anp2-events.jsonl'), 'utf8').trim().split('\n');
    const answers = await Promise.all(lines.map((line) => hall.post('/events/dry-run', line)));
    assert.deepEqual([lines.length, answers.filter(({ body }) => body.signature_valid).length], [443, 196]);
  });
});

const shiftMs = eventVectors.now * 1000 - Date.now();
const atVectorTime = `--import=${new URL(`./support/shifted-clock.js?ms=${shiftMs}`, import.meta.url)}`;
const limited = { RATE_LIMIT_PER_AGENT: undefined, RATE_LIMIT_PER_IP: undefined, NODE_OPTIONS: atVectorTime };

onEachHall('publishing with default limits, at the time of the vectors', { env: limited }, (hall) => {
  const posts = (agent, count, tags = []) =>
    Array.from({ length: count }, () => agent.sign(1, undefined, tags, eventVectors.now));
  const from = (address) => ({ 'x-forwarded-for': `198.51.100.200, ${address}` });
  const statuses = async (events, address) =>
    (await hall.post('/events/batch', events, from(address))).body.results.map(({ status }) => status);
  const run = (status, count) => Array(count).fill(status);

  test('every vector is accepted or refused as stated', async () => {
    for (const { name, event } of eventVectors.valid) {
      assert.deepEqual((await hall.post('/events', event)).body, { id: event.id, accepted: true }, name);
      assert.deepEqual(await hall.read(`/events/${event.id}`), event, name);
    }
    for (const { name, event, status, detail_contains } of eventVectors.invalid) {
      const answer = await hall.post('/events', event);
      assert.deepEqual([answer.status, answer.body.detail.includes(detail_contains)], [status, true], name);
    }
  });

  test('an author gets 60 events a minute, and replays cost it none', async () => {
    const events = posts(new Agent(hall), 62);
    await statuses(events.slice(0, 1), '192.0.2.1');
    assert.deepEqual(await statuses(run(events[0], 100), '192.0.2.1'), run(200, 100));
    assert.deepEqual(await statuses(events, '192.0.2.1'), [...run(200, 60), 429, 429]);
    assert.deepEqual(await statuses(events.slice(0, 2), '192.0.2.2'), [200, 200]);
    const { status, body, headers } = await hall.post('/events', events[61], from('192.0.2.2'));
    assert.deepEqual([status, Number(headers.get('retry-after')) > 0], [429, true]);
    assert.match(body.detail, /rate limit.*agent/);
  });

  test('an address gets 300 events a minute, replays included', async () => {
    const [event] = posts(new Agent(hall), 1);
    assert.deepEqual(await statuses(run(event, 301), '192.0.2.3'), [...run(200, 300), 429]);
    assert.match((await hall.post('/events', event, from('192.0.2.3'))).body.detail, /rate limit.*IP/);
  });

  test('the lobby takes 5 from an address and 60 in all, and loopback is exempt', async () => {
    const lobby = (count) => posts(new Agent(hall), count, [['t', 'lobby']]);
    assert.deepEqual(await statuses(lobby(58), '192.0.2.10'), [...run(200, 5), ...run(429, 53)]);
    assert.match((await hall.post('/events', lobby(1)[0], from('192.0.2.10'))).body.detail, /lobby/);
    for (let host = 11; host < 22; host++)
      assert.deepEqual(await statuses(lobby(5), `192.0.2.${host}`), run(200, 5));
    assert.match((await hall.post('/events', lobby(1)[0], from('192.0.2.30'))).body.detail, /capacity/);
    assert.deepEqual(await statuses(lobby(8), '127.0.0.1'), run(200, 8));
  });
});
