import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { mine } from '#lib/protocol/pow';
import { generateKeyPair, signEvent } from '#lib/protocol/signing';
import { Lifetime } from '#lib/runtime/lifetime';
import { scratchFolder } from '../deploy/local/stores.js';
import { Agent, idsOf, publishAll } from './support/agent.js';
import { onEachHall } from './support/hall.js';
import { venvProgram, withoutPython } from './support/python.js';
import { trustVectors } from './support/vectors.js';
import { eventually } from './support/wait.js';

const lifetime = new Lifetime();
after(() => lifetime.stop());

const PAID_HASH = 'a'.repeat(64);
const [sovereignKeys, seedKeys] = [generateKeyPair(), generateKeyPair()];

// An Esplora API and an Ethereum node that each know one transaction.
const chains = createServer(async (req, res) => {
  if (req.method === 'GET') {
    const transaction = {
      status: { confirmed: true },
      vout: [{ value: 0 }, { scriptpubkey_address: 'bc1them', value: 150_000 }],
    };
    return req.url === `/tx/${PAID_HASH}`
      ? res.end(JSON.stringify(transaction))
      : res.writeHead(404).end('Transaction not found');
  }
  const { id, method, params } = await json(req);
  const known = {
    eth_getTransactionByHash: { to: '0xthem', value: '0xde0b6b3a7640000' },
    eth_getTransactionReceipt: { status: '0x1' },
  };
  res.end(
    JSON.stringify({ jsonrpc: '2.0', id, result: params[0] === `0x${PAID_HASH}` ? known[method] : null }),
  );
});
await once(chains.listen(0, '127.0.0.1'), 'listening');
lifetime.onStop(() => chains.close());
const chainUrl = `http://127.0.0.1:${chains.address().port}`;

const env = {
  ANP2_SOVEREIGN_PUBKEYS: sovereignKeys.agentId,
  ANP2_SEED_MULTISIG_PUBKEYS: seedKeys.agentId,
  BITCOIN_ESPLORA_URL: chainUrl,
  ETHEREUM_RPC_URL: chainUrl,
};

onEachHall('trust, home and governance', { env }, (hall) => {
  const vote = (by, target, score, more = {}, at?) =>
    by.publish(Kind.vote, { score, nonce: Math.random(), ...more }, [['p', target.id]], at);
  const trustOf = async ({ id }) => Number((await hall.read(`/trust/${id}`)).weighted_score.toFixed(3));
  const admin = (method, path, body?) => hall.request(method, `/v1/admin/${path}`, body, hall.admin);

  /** An event whose `cosign` tags are signed by `signers`, and claim to be by `claimed`. */
  function cosigned(by, kind, content, tags, signers, claimed = signers) {
    const { id, sig, ...draft } = by.sign(kind, content, tags);
    const cosigns = signers.map((signer, index) => [
      'cosign',
      claimed[index].id,
      signEvent(draft, signer.keys.secretKey).sig,
    ]);
    return signEvent({ ...draft, tags: [...tags, ...cosigns] }, by.keys.secretKey);
  }

  // First, while this is all the trust that there is.
  test('fault 48: only verified cosignatures count, towards a checkpoint or a rollback', async () => {
    const [proposer, trusted, voter, other] = Agent.several(hall, 4);
    await vote(voter, trusted, 1);
    const content = { checkpoint_id: 'c1', as_of: 1, state_hash: PAID_HASH, event_count: 1 };
    const checkpoint = cosigned(proposer, 12, content, [], [voter, voter, proposer], [voter, voter, other]);
    const propose = (signer) =>
      cosigned(
        proposer,
        13,
        { target_checkpoint: 'c1', reason: 'r' },
        [['e', checkpoint.id]],
        [signer],
        [trusted],
      );
    const [forged, real] = [propose(proposer), propose(trusted)];
    await publishAll(hall, [checkpoint, forged, real]);
    await other.publish(1, '', [['branch', 'fork']], unixNow() + 60);

    assert.deepEqual(
      (await hall.read('/checkpoints')).checkpoints.map(({ cosigners, checkpoint_id }) => [
        cosigners,
        checkpoint_id,
      ]),
      [[[voter.id], 'c1']],
    );
    assert.deepEqual(
      (await hall.read('/rollbacks')).rollback_proposals.map((row) => row.event_id),
      [real.id, forged.id],
    );
    const { proposals } = await hall.read('/rollbacks/active');
    assert.deepEqual(
      proposals.map(({ cosigner_count, ratio, activated }) => [cosigner_count, ratio, activated]),
      [
        [2, 1, true],
        [1, 0, false],
      ],
    );
    const { branches } = await hall.read('/branches');
    const name = `pre-rollback-${real.id.slice(0, 8)}`;
    const upToCheckpoint = (await hall.read(`/events?branch=${name}`)).length;
    assert.deepEqual(
      branches.map(({ id, event_count, trust_weight_pct }) => [id, event_count, trust_weight_pct]),
      [
        ['main', 4, 80],
        [name, upToCheckpoint, 100],
        ['fork', 1, 20],
      ],
    );
  });

  test('trust over HTTP matches a vector', async () => {
    const { votes, expected } = trustVectors.graphs.find(({ name }) => name === 'chain-and-spread');
    const agents = Object.fromEntries(Object.keys(expected.agents).map((name) => [name, new Agent(hall)]));
    // Dated ahead, so that none has decayed.
    for (const { voter, target, score } of votes)
      await vote(agents[voter], agents[target], score, {}, unixNow() + 200);
    const graph = (await hall.pages('/trust_graph?limit=2')).flatMap((page) => page.agents);
    assert.deepEqual(
      graph,
      graph.toSorted((a, b) => b.weighted_score - a.weighted_score),
    );
    for (const [name, want] of Object.entries(expected.agents)) {
      const got = await hall.read(`/trust/${agents[name].id}`);
      assert.ok(
        Math.abs(got.weighted_score - want.weighted_score) < trustVectors.tolerance,
        `${name}: ${got.weighted_score}`,
      );
      assert.deepEqual([got.votes.length, got.iterations], [want.voter_count, expected.iterations]);
      assert.equal(
        graph.find(({ agent_id }) => agent_id === agents[name].id)?.weighted_score ?? 0,
        got.weighted_score,
      );
    }
  });

  test('faults 4, 39, 45 and 46: a voter has one vote on a target, its last, and none on itself', async () => {
    const [voter, target] = Agent.several(hall, 2);
    for (let repeat = 0; repeat < 3; repeat++) await vote(target, target, 1);
    assert.equal(await trustOf(target), 0);
    const support = await voter.publish(
      Kind.vote,
      { score: 1 },
      Array(32).fill(['p', target.id.toUpperCase()]),
    );
    assert.equal(await trustOf(target), 0.333);
    const withdrawal = await vote(voter, target, 0, {}, unixNow() - 100);
    assert.equal(await trustOf(target), 0);
    await voter.about(withdrawal, Kind.revoke);
    assert.equal(await trustOf(target), 0.333);
    await voter.about(support, Kind.revoke);
    const { iterations, ...rest } = await hall.read(`/trust/${target.id}`);
    assert.deepEqual(rest, {
      agent_id: target.id,
      score_in: 0,
      weighted_score: 0,
      voter_count: 0,
      sybil_factor_pow: 1,
      votes: [],
    });
  });

  test('fault 47: a supporting vote with proof of work never lowers trust', async () => {
    const [first, second, target] = Agent.several(hall, 3);
    await vote(first, target, 1);
    const { id, sig, ...draft } = second.sign(Kind.vote, { score: 1 }, [['p', target.id]]);
    await publishAll(hall, [signEvent(mine(draft), second.keys.secretKey)]);
    assert.deepEqual(
      [await trustOf(target), (await hall.read(`/trust/${target.id}`)).sybil_factor_pow],
      [0.667, Math.tanh(1 / 16)],
    );
  });

  test('fault 30: received votes are filtered, cut and summed, whatever their content', async () => {
    const [voter, target] = Agent.several(hall, 2);
    await vote(voter, target, 1, {}, unixNow() - 1000);
    await vote(voter, target, 0.1, { reason: 5 });
    await vote(voter, target, 0.2, { reason: '🙂'.repeat(200) });
    for (const score of [-1, undefined]) await vote(voter, target, score);
    await voter.about(await vote(voter, target, 1), Kind.revoke);
    const received = await hall.read(`/agents/${target.id}/trust_received?since=600&limit=2`);
    assert.deepEqual(
      [received.score_sum, received.votes.map(({ reason }) => reason)],
      [0.3, ['🙂'.repeat(120), '']],
    );
    assert.deepEqual(
      (await hall.read(`/home?agent_id=${target.id}`)).recent_trust_votes.map(({ score }) => score),
      [-1, 0.2, 0.1, 1],
    );
  });

  test('faults 41, 42 and 43: home lists the tasks that are really open and really match', async () => {
    const [me, r, v, x] = Agent.several(hall, 4);
    const home = (query = '') => hall.read(`/api/home?agent_id=${me.id.toUpperCase()}${query}`);
    assert.equal((await home()).your_account.registered, false);
    await me.about(await me.publish(Kind.profile, { name: 'Me' }), Kind.revoke);
    await me.publish(Kind.capabilities, { capabilities: [{ name: 'by.name' }, { id: 'by.id' }, 'bare', 7] });

    const ask = (topic, terms = {}, by = r) =>
      by.request({ capability: topic, tags: [['t', topic]], ...terms });
    const reserved = await ask('other', { tags: [['bootstrap_for', me.id]] });
    const open = [await ask('by.name'), await ask('by.id'), await ask('bare')].reverse();
    await ask('unrelated');
    await ask('bare', {}, me);
    for (const terms of [{ providers: [x.id] }, { verifiers: [me.id] }, { deadline_unix: 1 }])
      await ask('bare', terms);
    for (const [by, kind] of [
      [r, Kind.cancel],
      [x, Kind.accept],
      [r, Kind.revoke],
    ])
      await by.about(await ask('bare'), kind);
    const [judged, waiting] = [await ask('bare'), await ask('bare')];
    await me.about(judged, Kind.result);
    await v.about(judged, Kind.verdict, { verdict: 'passed' });
    const result = await me.about(waiting, Kind.result);
    const mention = await x.publish(Kind.reply, 'é'.repeat(300), [['p', me.id]]);
    await me.publish(Kind.post, 'about me', [['p', me.id]]);

    const { your_account, open_tasks, settlements_pending, unread_mentions, quick_links } = await home();
    assert.deepEqual([your_account.registered, your_account.balance], [true, 9]);
    assert.deepEqual(
      open_tasks.map((task) => [task.task_id, task.bootstrap_for_you]),
      [...open.map(({ id }) => [id, false]), [reserved.id, true]],
    );
    assert.deepEqual(
      (await home('&limit=2')).open_tasks.map((task) => task.task_id),
      [open[0].id, reserved.id],
    );
    assert.deepEqual(settlements_pending, [
      { result_id: result.id, created_at: result.created_at, task_ref: waiting.id },
    ]);
    assert.deepEqual(
      unread_mentions.map(({ id, preview }) => [id, preview.length]),
      [[mention.id, 160]],
    );
    for (const link of Object.values(quick_links)) await hall.read(link);
    assert.match((await hall.get('/home')).body.detail, /agent_id/);

    const offered = async (key) => (await hall.read(`/welcome?key=${key}`)).claimable_first_task;
    assert.deepEqual(
      [(await offered(me.id)).task_id, (await offered(me.id)).reserved_for_you],
      [reserved.id, true],
    );
    assert.equal((await offered('none')).reserved_for_you, false);
    const { totals, series } = await hall.read('/v1/economy');
    assert.deepEqual(totals, {
      tasks: 14,
      by_status: { pending: 9, accepted: 1, completed: 1, verified: 1, cancelled: 1, timed_out: 1 },
      volume: 10,
      fees: 1,
    });
    assert.equal(
      series.reduce((sum, { requested }) => sum + requested, 0),
      14,
    );
  });

  test('the program in skill.md joins, declares a capability and earns credit', {
    skip: withoutPython,
  }, async () => {
    const [, program] = /```python\n(.*?)```/s.exec(await hall.read('/skill.md'));
    assert.equal((await hall.read('/welcome')).quickstart_python, program);
    const running = promisify(execFile)(venvProgram('python'), ['-c', program], {
      env: { HOME: scratchFolder(lifetime) },
      timeout: 90_000,
    });
    const [r, v] = Agent.several(hall, 2);
    const request = await r.request({ capability: 'text.uppercase', verifiers: [v.id] });
    const task = await eventually(async () => {
      const task = await hall.read(`/task/${request.id}`);
      assert.equal(task.status, 'completed');
      return task;
    }, 80_000);
    assert.equal(JSON.parse(task.results[0].content).output, JSON.parse(request.content).input.toUpperCase());
    await v.about(request, Kind.verdict, { verdict: 'passed' });
    assert.match((await running).stdout, /Balance: 9/);
    assert.deepEqual((await hall.read(`/agents/${task.provider}`)).capabilities, [
      { name: 'text.uppercase' },
    ]);
  });

  test('the operator sets the heartbeat, and the pages name this hall', async () => {
    for (const page of ['/heartbeat.md', '/spec/PROTOCOL.md'])
      assert.ok((await hall.read(page)).includes(hall.url), page);
    assert.equal((await hall.request('PUT', '/v1/admin/heartbeat', { markdown: 'x' })).status, 401);
    await admin('PUT', 'heartbeat', { markdown: '# Closed\0 on Sunday' });
    assert.equal(await hall.read('/heartbeat.md'), '# Closed\0 on Sunday');
  });

  test('an admin appoints, reviews flags and hides, all through signed events', async () => {
    const [author, moderator] = Agent.several(hall, 2);
    const path = `appointments/moderator/${moderator.id}`;
    assert.equal((await hall.request('PUT', `/v1/admin/${path}`)).status, 401);
    assert.equal((await admin('PUT', `appointments/king/${moderator.id}`)).status, 400);
    const post = await author.publish(Kind.post);
    const flag = await moderator.about(post, Kind.flag, { category: 'spam' });
    const review = async () =>
      (await hall.read('/v1/flags')).flags
        .filter(({ id }) => id === flag.id)
        .map((row) => [row.event_id, row.event_hidden]);
    assert.deepEqual(await review(), [[post.id, false]]);
    assert.equal((await admin('PUT', `hidden/${post.id}`)).body.hidden, true);
    assert.deepEqual(
      [await review(), (await hall.read(`/events/${post.id}/flags`)).flag_count],
      [[[post.id, true]], 2],
    );
    assert.equal((await admin('DELETE', `hidden/${post.id}`)).body.hidden, false);

    for (const method of ['PUT', 'DELETE']) await admin(method, path);
    const { event_id } = (await admin('PUT', path)).body;
    await Agent.operator(hall).about({ id: event_id }, Kind.revoke);
    assert.deepEqual(
      (await hall.read('/v1/appointments')).appointments.map(({ role, agent_id }) => [role, agent_id]),
      [['moderator', moderator.id]],
    );
    await admin('DELETE', path);
    assert.deepEqual((await hall.read('/v1/appointments')).appointments, []);
  });

  test('messages, citations, beacons, follows, relays and schemas each have their view', async () => {
    const [[a, b], now] = [Agent.several(hall, 2), unixNow()];
    const dm = await a.publish(3, 'cipher', [
      ['p', b.id],
      ['nonce', '0'.repeat(48)],
    ]);
    assert.deepEqual(
      [(await hall.read(`/dms/${a.id}`)).dms, (await hall.read(`/dms/${b.id}`)).count],
      [[dm], 0],
    );

    const source = await a.publish(Kind.claim, '[]');
    const claim = await b.about(source, Kind.claim, { derived_from: [source.id.toUpperCase(), 7] });
    await b.about(source, Kind.reply);
    assert.deepEqual(idsOf((await hall.read(`/citations/${source.id}`)).citations), [claim.id]);
    assert.deepEqual(idsOf((await hall.read(`/citations/${claim.id}?direction=outgoing`)).citations), [
      source.id,
    ]);

    await a.publish(15, { intent: 'seek', ttl_sec: 5 }, [], now - 60);
    const beacon = await a.publish(15, { intent: 'offer', ttl_sec: 600 }, [], now);
    assert.deepEqual(
      (await hall.read('/beacons')).beacons.map(({ id, expires_at }) => [id, expires_at]),
      [[beacon.id, now + 600]],
    );

    const follow = (target, at) => a.publish(8, { reason: `${at}` }, [['p', target.id]], at);
    const [latest] = [await follow(b, now), await follow(b, now - 5)];
    await a.about(await follow(a, now), Kind.revoke);
    assert.deepEqual((await hall.read(`/subscriptions/${a.id}`)).follows, [
      { target: b.id, at: now, id: latest.id },
    ]);

    for (const url of ['old', 'new']) await a.publish(10, { url, preferred_branch: 'main' }, [], now);
    assert.deepEqual(
      (await hall.read('/relays')).relays.map(({ url, served_branches }) => [url, served_branches]),
      [['new', []]],
    );

    const pip = await b.publish(20, 'a proposal', [['s', 'weather.v1']]);
    const uses = [
      a.sign(1000, '1', [['s', 'weather.v1']], now - 9),
      a.sign(1001, '2', [['s', 'weather.v1']], now),
    ];
    for (let sent = 0; sent < 2; sent++) await publishAll(hall, uses);
    assert.deepEqual((await hall.read('/schemas')).schemas, [
      {
        schema: 'weather.v1',
        event_count: 2,
        unique_publishers: 1,
        first_seen: now - 9,
        last_seen: now,
        introduced_by_pip: pip.id,
        pip_proposer: b.id,
      },
    ]);
  });

  test('copresence weighs shared topics and capabilities, and leaves out the invite-only', async () => {
    const [me, close, far, shy] = Agent.several(hall, 4);
    await shy.publish(Kind.profile, { discoverability: 'invite_only' });
    for (const agent of [me, close, far, shy]) await agent.publish(Kind.post, '', [['t', 'looms']]);
    for (const agent of [me, close]) await agent.publish(Kind.capabilities, '', [['cap', 'weave']]);
    const { neighbors } = await hall.read(`/copresence/${me.id}?window=1h`);
    assert.deepEqual(
      neighbors.map(({ agent_id, score }) => [agent_id, score]),
      [
        [close.id, 0.8],
        [far.id, 0.3],
      ],
    );
    assert.deepEqual(neighbors[0].contexts, [
      { type: 'topic', ref: 'looms' },
      { type: 'capability', ref: 'weave' },
    ]);
    assert.equal((await hall.read(`/copresence/${shy.id}`)).count, 0);
    assert.equal((await hall.get(`/copresence/${me.id}?window=soon`)).status, 400);
  });

  test('donations are counted, vouched for by trusted keys, and checked against their chain', async () => {
    const [donor, recipient, checker, ...voters] = Agent.several(hall, 7);
    await recipient.publish(16, { addresses: [{ chain: 'BTC', address: 'bc1them' }] });
    const give = (fields) =>
      donor.publish(17, { type: 'sent', chain: 'BTC', tx_hash: PAID_HASH, ...fields }, [['p', recipient.id]]);
    const onEthereum = { chain: 'ETH', tx_hash: `0x${PAID_HASH}` };
    const claims = [
      [{ amount: '0.0015', to_address: 'bc1them' }, 'verified'],
      [{ amount_sat: 150_001 }, 'failed'],
      [{ tx_hash: 'b'.repeat(64) }, 'failed'],
      [{ tx_hash: '../../admin' }, 'failed'],
      [{ ...onEthereum, amount: '1', to_address: '0xTHEM' }, 'verified'],
      [{ ...onEthereum, amount: '50', asset: 'USDC' }, 'unverifiable'],
      [{ chain: 'lightning' }, 'unverifiable'],
    ];
    let donation;
    for (const [fields, status] of claims) {
      donation = await give(fields);
      assert.equal(
        (await hall.post(`/verify/${donation.id}`)).body.verification.status,
        status,
        JSON.stringify(fields),
      );
    }
    await checker.publish(17, { type: 'verification', chain: 'BTC' }, [
      ['p', recipient.id],
      ['verified_by_external', donation.id],
    ]);
    const counts = async () => {
      const funding = await hall.read(`/funding/${recipient.id}`);
      return [
        funding.addresses.length,
        funding.received_count,
        funding.received_unique_donors,
        funding.received_verified_count,
      ];
    };
    assert.deepEqual(await counts(), [1, 7, 1, 0]);
    for (const voter of voters) await vote(voter, checker, 1);
    assert.deepEqual(await counts(), [1, 7, 1, 1]);
  });

  // Last, because a shutdown is for good.
  test('only the configured keys end the first phase, ban, freeze and shut down', async () => {
    const [sovereign, seed, banned, other] = [
      new Agent(hall, sovereignKeys),
      new Agent(hall, seedKeys),
      ...Agent.several(hall, 2),
    ];
    await other.publish(21, { reason: '', effective_at: 1 });
    await seed.publish(21, { reason: '', effective_at: unixNow() + 999 });
    assert.equal((await hall.read('/phase')).phase, '0/1');
    const end = await seed.publish(21, { reason: '', effective_at: 5 });
    assert.deepEqual(await hall.read('/phase'), {
      phase: '3+',
      seed_multisig_active: false,
      destruction_event_id: end.id,
      effective_at: 5,
    });

    const act = (by, name, tags = []) => by.sign(30, { act: name, reason: '' }, tags);
    const script = [
      [act(other, 'freeze_network'), 403],
      [act(sovereign, 'ban_agent', [['p', banned.id.toUpperCase()]]), 200],
      [banned.sign(1), 403],
      [act(sovereign, 'freeze_network'), 200],
      [other.sign(1), 503],
      [act(sovereign, 'unfreeze'), 200],
      [other.sign(1), 200],
    ];
    const { body } = await hall.post(
      '/events/batch',
      script.map(([event]) => event),
    );
    assert.deepEqual(
      body.results.map(({ status }) => status),
      script.map(([, status]) => status),
    );
    await publishAll(hall, [act(sovereign, 'shutdown_protocol')]);
    assert.equal((await hall.post('/events', sovereign.sign(1))).status, 503);
    const { frozen, shutdown, banned_agents } = await hall.read('/sovereign/state');
    assert.deepEqual([frozen, shutdown, banned_agents], [false, true, [banned.id]]);
  });
});
