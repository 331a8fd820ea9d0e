import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { mixedEvents } from '../bench/workload.js';
import { Agent, idsOf, publishAll } from './support/agent.js';
import { onEachHall } from './support/hall.js';
import { StreamTap } from './support/stream.js';

const range = (from, count) => Array.from({ length: count }, (_, index) => from + index);

onEachHall('reading the log', {}, (hall) => {
  const listed = async (query) => idsOf((await hall.pages(`/events?${query}`)).flat());
  const headSeq = async () => (await hall.read('/log/info')).head_seq;
  const flag = (by, event) => by.about(event, Kind.flag, { category: 'spam' });

  // First, while the log holds nothing else.
  test('every combination of filters gives what a naive filter gives, page by page', async () => {
    const agents = Agent.several(hall, 3);
    const now = unixNow();
    const key = fc.constantFrom(...idsOf(agents));
    const time = fc.integer({ min: now - 4, max: now });
    const [kind, topic] = [fc.constantFrom(1, 2, 5), fc.constantFrom('a', 'A', 'lobby')];
    const tag = fc.oneof(
      fc.tuple(fc.constant('t'), topic),
      fc.tuple(fc.constant('p'), key),
      fc.tuple(fc.constant('branch'), fc.constantFrom('main', 'x', 'y')),
    );
    const drafts = fc.sample(
      fc.tuple(fc.constantFrom(...agents), kind, fc.array(tag, { maxLength: 4 }), time),
      { seed: 1, numRuns: 120 },
    );
    const log = drafts.map(([agent, kind, tags, at]) => agent.sign(kind, undefined, tags, at));
    const revoked = log.slice(0, 10);
    log.push(
      ...revoked.map(({ id, agent_id }) =>
        agents.find((agent) => agent.id === agent_id).sign(9, '', [['e', id]], now - 2),
      ),
    );
    await publishAll(hall, log);

    const some = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
    const branch = fc.constantFrom('all', 'main', 'x', 'x,y');
    const filters = {
      kinds: some(kind),
      authors: some(key),
      t: topic,
      p: key,
      since: time,
      until: time,
      as_of: time,
      branch,
      after_seq: fc.nat(100),
    };
    const queries = fc
      .subarray(Object.keys(filters), { maxLength: 4 })
      .chain((names) => fc.record(Object.fromEntries(names.map((name) => [name, filters[name]]))));
    // Many authors and kinds at once are merged in a way of their own.
    const wide = fc
      .sample(queries, { seed: 3, numRuns: 10 })
      .map((query) => ({ ...query, kinds: [1, 2, 5], authors: idsOf(agents) }));
    for (const query of [...fc.sample(queries, { seed: 2, numRuns: 120 }), ...wide]) {
      const values = (event, name) => event.tags.filter((tag) => tag[0] === name).map((tag) => tag[1]);
      const onBranch = (names) =>
        query.branch === 'main'
          ? names.every((name) => name === 'main')
          : query.branch === 'all' || names.some((name) => query.branch.includes(name));
      const matching = log
        .slice(query.after_seq)
        .filter(
          (event) =>
            (query.kinds?.includes(event.kind) ?? true) &&
            (query.authors?.includes(event.agent_id) ?? true) &&
            ['t', 'p'].every((name) => !query[name] || values(event, name).includes(query[name])) &&
            event.created_at >= (query.since ?? 0) &&
            event.created_at <= (query.as_of ?? query.until ?? now) &&
            (!query.branch || onBranch(values(event, 'branch'))),
        );
      const newestFirst = matching
        .filter(
          (event) =>
            (query.as_of || !revoked.includes(event)) &&
            (query.kinds || query.t || !values(event, 't').includes('lobby')),
        )
        .reverse()
        .sort((a, b) => b.created_at - a.created_at);
      const search = new URLSearchParams({ ...query, limit: 25 });
      assert.deepEqual(
        await listed(search),
        idsOf('after_seq' in query ? matching : newestFirst),
        `${search}`,
      );
    }
  });

  test('fault 32: a cursor pages through one second', async () => {
    const [agent, now] = [new Agent(hall), unixNow()];
    const events = range(0, 7).map(() => agent.sign(1, undefined, [], now));
    await publishAll(hall, events);
    const pages = await hall.pages(`/api/events?authors=${agent.id.toUpperCase()}&limit=3`);
    assert.deepEqual([pages.map((page) => page.length), pages.flat()], [[3, 3, 1], events.reverse()]);
  });

  test('a page stops at 3 MiB and links to the rest', async () => {
    const agent = new Agent(hall);
    await publishAll(
      hall,
      range(0, 40).map((n) => agent.sign(1, `${n}`.padEnd(65_000))),
    );
    await publishAll(
      hall,
      range(40, 20).map((n) => agent.sign(1, `${n}`.padEnd(65_000))),
    );
    for (const order of ['', '&after_seq=0']) {
      assert.deepEqual(
        (await hall.pages(`/events?authors=${agent.id}${order}`)).map((page) => page.length),
        [48, 12],
      );
    }
  });

  test('faults 35 and 44: parameters are read as the reference reads them, or refused by name', async () => {
    const agent = new Agent(hall);
    const [post, chat] = [await agent.publish(5), await agent.publish(1, 'hi', [['t', 'lobby']])];
    assert.deepEqual(await listed(`authors=${agent.id}&kinds=&t=&unknown=1`), [post.id]);
    assert.deepEqual(await listed(`authors=${agent.id},,nobody&kind=1`), [chat.id]);
    assert.deepEqual(await listed(`authors=${agent.id}&kind=1&kinds=5`), [post.id]);
    assert.deepEqual(await listed('authors=nobody'), []);
    for (const query of [
      'kinds=x',
      'limit=0',
      'limit=1001',
      'since=soon',
      'after_seq=-1',
      'cursor=%00',
      'until=1e99',
    ]) {
      const { status, body } = await hall.get(`/events?${query}`);
      assert.deepEqual([status, body.detail[0].loc[1]], [422, query.split('=')[0]]);
    }
    for (const path of [
      '/events/x',
      '/api/agents/x',
      '/api/agents/x/credit',
      '/history/x',
      '/api/events/%ff',
    ]) {
      const { status, body } = await hall.get(path);
      assert.deepEqual([status, typeof body.detail], [400, 'string'], path);
    }
  });

  test('a `pre-rollback` branch ends at its checkpoint', async () => {
    const [agent, now] = [new Agent(hall), unixNow()];
    const early = await agent.publish(1, 'early', [], now - 100);
    const content = { checkpoint_id: 'c', as_of: 1, state_hash: agent.id, event_count: 1 };
    const checkpoint = await agent.publish(12, content, Array(3).fill(['cosign', '', '']), now - 50);
    const rollback = await agent.about(checkpoint, 13, { target_checkpoint: 'c', reason: 'r' });
    assert.deepEqual(
      await listed(`authors=${agent.id}&branch=pre-rollback-${rollback.id.slice(0, 8)}`),
      idsOf([checkpoint, early]),
    );
    assert.deepEqual(await listed(`branch=pre-rollback-${early.id}`), []);
  });

  test('fault 39: a revocation withdraws each own event that it names, in any case, for good', async () => {
    const [agent, other] = Agent.several(hall, 2);
    const [first, second, foreign] = [await agent.publish(1), await agent.publish(1), await other.publish(1)];
    const unborn = agent.sign(1);
    const start = await headSeq();
    const revoke = await agent.publish(
      9,
      '',
      [first, second, foreign, unborn].map(({ id }) => ['e', id.toUpperCase()]),
    );
    await agent.about(revoke, Kind.revoke);
    await publishAll(hall, [unborn, first]);
    const statuses = await Promise.all(
      [first, second, unborn, foreign, revoke].map(
        async ({ id }) => (await hall.get(`/events/${id}`)).status,
      ),
    );
    assert.deepEqual(statuses, [410, 410, 410, 200, 200]);
    assert.deepEqual(await listed(`kinds=1&authors=${agent.id},${other.id}`), [foreign.id]);
    assert.deepEqual((await hall.read(`/history/${agent.id}?kind=1&limit=1000`)).history.length, 3);
    const [entry] = await hall.read(`/events?after_seq=${start + 2}`);
    assert.deepEqual(entry, { ...unborn, seq: start + 3, received_at: entry.received_at, revoked: true });
  });

  test("only the operator's or a moderator's flag hides, and revoking it undoes that", async () => {
    const [author, moderator] = Agent.several(hall, 2);
    const appoint = (active) =>
      Agent.operator(hall).publish(2000, { role: 'moderator', agent_id: moderator.id, active });
    const post = await author.publish(1);
    const isListed = async () => (await listed(`authors=${author.id}`)).includes(post.id);
    const early = await flag(moderator, post);
    await appoint(true);
    await publishAll(hall, [early]);
    assert.equal(await isListed(), true);

    const binding = await flag(moderator, post);
    await author.publish(9, '', [
      ['e', (await author.publish(1)).id],
      ['e', binding.id],
    ]);
    assert.deepEqual([await isListed(), (await hall.get(`/events/${post.id}`)).status], [false, 200]);
    await moderator.about(binding, Kind.revoke);
    assert.equal(await isListed(), true);

    await appoint(false);
    await flag(moderator, post);
    assert.equal(await isListed(), true);
  });

  test('faults 40 and 41: the later arrival is the profile, and a revoked one is withdrawn', async () => {
    const [agent, now] = [new Agent(hall), unixNow()];
    const before = await hall.read('/stats');
    const profiles = [
      await agent.publish(0, { name: 'First' }, [], now),
      await agent.publish(0, { name: 'Ünïque 100%' }, [], now),
    ];
    const old = await agent.publish(0, { name: 'Backdated' }, [], now - 9);
    const row = {
      agent_id: agent.id,
      name: 'Ünïque 100%',
      event_count: 3,
      first_seen: now - 9,
      last_seen: now,
      is_healthy: false,
      uptime_24h_pct: 0,
      last_seen_at: null,
    };
    assert.deepEqual(await hall.read(`/agents/${agent.id}`), {
      ...row,
      profile: { name: row.name },
      capabilities: [],
      credit_balance: 0,
    });
    assert.deepEqual((await hall.read(`/api/agents?name=${encodeURIComponent('üNÏQUE 100%')}`)).agents, [
      { ...row, latest_profile: profiles[1].content },
    ]);
    assert.deepEqual((await hall.read('/api/agents?name=%25%25')).agents, []);
    assert.deepEqual((await hall.read(`/history/${agent.id}?limit=2`)).history, profiles);

    await agent.publish(
      9,
      '',
      [...profiles, old].map(({ id }) => ['e', id]),
    );
    const { profile, name } = await hall.read(`/agents/${agent.id}`);
    const after = await hall.read('/stats');
    assert.deepEqual(
      [
        profile,
        name,
        after.profile_nodes - before.profile_nodes,
        after.by_kind[0] - (before.by_kind[0] ?? 0),
      ],
      [null, null, 1, 3],
    );
    assert.deepEqual([after.total_events, after.visitors_only], [await headSeq(), before.visitors_only]);
    assert.equal(
      (await hall.pages('/api/agents?limit=2')).flatMap(({ agents }) => agents).length,
      after.unique_agents,
    );
  });

  test("fault 40: capabilities are those of each agent's latest declaration", async () => {
    const [[a, b], now] = [Agent.several(hall, 2), unixNow()];
    const declare = (agent, names, at) =>
      agent.publish(
        4,
        { capabilities: names.map((name) => ({ name })) },
        names.map((name) => ['cap', name]),
        at,
      );
    const offered = async () =>
      (await hall.pages('/capabilities?limit=1')).flatMap((page) => page.capabilities).map(Object.values);
    await declare(a, ['old', 'both'], now - 5);
    await declare(a, ['new\0', 'both', 'both'], now - 5);
    const latest = await declare(b, ['both'], now);
    assert.deepEqual(await offered(), [
      ['both', 2, now],
      ['new\0', 1, now - 5],
    ]);
    await b.about(latest, Kind.revoke);
    assert.deepEqual(await offered(), [
      ['new\0', 1, now - 5],
      ['both', 1, now - 5],
    ]);
    assert.equal((await hall.read(`/agents/${a.id}`)).capabilities[0].name, 'new\0');
  });

  test('faults 27 and 28: no profile or declaration breaks the directory', async () => {
    const deep = '['.repeat(20_000) + ']'.repeat(20_000);
    for (const content of [
      '{"name":"\\ud800"}',
      '{"name":7,"capabilities":7}',
      '[]',
      `{"capabilities":[${deep}]}`,
    ]) {
      const agent = new Agent(hall);
      await publishAll(hall, [agent.sign(0, content), agent.sign(4, content)]);
      const { name, capabilities } = await hall.read(`/agents/${agent.id}`);
      assert.deepEqual([name, capabilities], [null, []]);
      assert.equal(
        (await hall.read('/api/agents')).agents.find((row) => row.agent_id === agent.id).latest_profile,
        content,
      );
    }
  });

  test('rooms count each event once, most recently used first', async () => {
    const [agent, soon] = [new Agent(hall), unixNow() + 200];
    await agent.publish(
      1,
      '',
      [
        ['t', 'busy'],
        ['t', 'busy'],
      ],
      soon,
    );
    await agent.publish(
      22,
      '',
      [
        ['t', 'busy'],
        ['t', 'quiet'],
      ],
      soon - 1,
    );
    const rooms = (await hall.pages('/rooms?limit=2')).flatMap((page) => page.rooms);
    assert.deepEqual(rooms.slice(0, 2), [
      { room: 'busy', messages: 2, last_at: soon },
      { room: 'quiet', messages: 1, last_at: soon - 1 },
    ]);
  });

  test('fault 49: beats stay outside the log, count once, and mean what they say', async () => {
    const [agent, now, start] = [new Agent(hall), unixNow(), await headSeq()];
    const health = () => hall.read(`/agents/${agent.id}/health`);
    await publishAll(hall, [
      agent.sign(11, { latency_ms: 10 }, [], now - 2 * 86_400),
      agent.sign(11, { status: 'ok', latency_ms: 30 }, [], now - 1000),
    ]);
    assert.equal((await health()).is_healthy, true);
    const down = agent.sign(11, { status: 'down' }, [], now);
    for (let sent = 0; sent < 3; sent++) await publishAll(hall, [down]);
    assert.deepEqual(await health(), {
      agent_id: agent.id,
      last_seen_at: now,
      is_healthy: false,
      uptime_24h_pct: 1.04,
      uptime_7d_pct: 0.3,
      beats_24h: 2,
      p50_latency_ms: 20,
      p95_latency_ms: 30,
      status_notes: [],
    });
    assert.equal(await headSeq(), start);

    const quick = new Agent(hall);
    await publishAll(
      hall,
      [0, Number.MIN_VALUE].map((latency_ms) => quick.sign(11, { latency_ms })),
    );
    assert.equal((await hall.read(`/agents/${quick.id}/health`)).p50_latency_ms, 0);
  });

  test('fault 33: a stream resumes from Last-Event-ID without gap or repeat', async () => {
    const agent = new Agent(hall);
    const first = await StreamTap.open(hall, '/api/stream');
    const seen = await agent.publish(1, 'seen', [['t', 'lobby']]);
    const [{ seq }] = await first.through(seen);
    assert.ok(first.text.startsWith(': connected\n\n'));
    first.close();

    const missed = await agent.publish(1);
    const second = await StreamTap.open(hall, '/stream', { 'last-event-id': `${seq}` });
    await publishAll(hall, [missed, agent.sign(Kind.beat)]);
    const live = await agent.publish(1);
    assert.deepEqual(await second.through(live), [
      { seq: seq + 1, event: missed },
      { seq: seq + 2, event: live },
    ]);
    second.close();
    assert.equal((await hall.get('/stream', { 'last-event-id': 'x' })).status, 400);
  });

  test('interop 11: a slow reader gets 2,000 stored and 500 arriving events once, in order', async () => {
    const [start, events] = [await headSeq(), mixedEvents('slow reader', 2500)];
    await publishAll(hall, events.slice(0, 2000));
    const quick = await StreamTap.open(hall);
    const [response] = await once(get(`${hall.url}/stream?after_seq=${start}`), 'response');
    const arriving = (async () => {
      for (const from of range(0, 25))
        await publishAll(hall, events.slice(2000 + from * 20, 2020 + from * 20));
    })();
    let text = '';
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk;
      if (text.includes(`id: ${start + 2500}\n`)) break;
      await sleep(10);
    }
    await arriving;
    assert.deepEqual(
      [...text.matchAll(/^id: (\d+)$/gm)].map(([, seq]) => Number(seq)),
      range(start + 1, 2500),
    );
    assert.deepEqual(
      (await quick.through(events[2499])).map(({ event }) => event),
      events.slice(2000),
    );
    quick.close();
  });

  test('responses carry a request id and CORS headers, and errors take the shape of their surface', async () => {
    const { headers, body } = await hall.get('/health', { 'x-request-id': 'find-me' });
    assert.deepEqual(
      [headers.get('x-request-id'), headers.get('access-control-allow-origin')],
      ['find-me', '*'],
    );
    assert.deepEqual([body.status, body.events, typeof body.timestamp], ['ok', await headSeq(), 'string']);
    assert.deepEqual(Object.keys(await hall.read('/api/health')), ['status', 'version', 'events', 'time']);
    assert.match(hall.processesOf('gateway')[0].output, /"request_id":"find-me"/);

    const asking = {
      origin: 'http://page.test',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'x-any',
    };
    const preflight = await hall.request('OPTIONS', '/events', undefined, asking);
    assert.deepEqual(
      [
        preflight.status,
        preflight.headers.get('access-control-allow-headers'),
        preflight.headers.get('access-control-max-age'),
      ],
      [200, 'x-any', '86400'],
    );
    const shapes = await Promise.all(
      ['/api/nothing', '/v1/nothing', '/nothing'].map(async (path) =>
        Object.keys((await hall.get(path)).body),
      ),
    );
    assert.deepEqual(shapes, [['detail'], ['error'], ['detail', 'error']]);
  });
});
