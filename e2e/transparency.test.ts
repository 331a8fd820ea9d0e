import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { checkReceipt, fromBase64, openCheckpoint, signCheckpoint } from '#lib/protocol/checkpoint';
import { unixNow } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { leafHash, rootOf, verifyConsistency, verifyInclusion } from '#lib/protocol/merkle';
import { Lifetime } from '#lib/runtime/lifetime';
import { mixedEvents } from '../bench/workload.js';
import { scratchFolder } from '../deploy/local/stores.js';
import { Agent, idsOf, publishAll } from './support/agent.js';
import { guildhall } from './support/cli.js';
import { Hall, onEachHall } from './support/hall.js';
import { samplePath, withoutSamples } from './support/paths.js';

const lifetime = new Lifetime();
after(() => lifetime.stop());
const folder = scratchFolder(lifetime);

const wholeLog = async (hall) => (await hall.pages('/events?after_seq=0&limit=1000')).flat();
const treeOf = (log) => ({
  size: log.length,
  root: rootOf(log.map(({ seq, received_at, id }) => leafHash({ seq, receivedAt: received_at, id }))),
});

async function run(args, { home = folder, token = '' } = {}) {
  const { code, stdout, stderr } = await guildhall([...args, '--json'], {
    PATH: process.env.PATH,
    GUILDHALL_HOME: home,
    GUILDHALL_TOKEN: token,
  });
  const lines = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { code, lines, last: lines.at(-1), stderr };
}
const importInto = (hall, ...args) =>
  run(['import', ...args, '--url', hall.url], { token: hall.settings.ADMIN_TOKEN });

async function serve(answer) {
  const server = createServer(async (req, res) => {
    const body = await answer(new URL(req.url, 'http://mock'));
    res.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  lifetime.onStop(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** The four events of a task that was requested and settled at `at`, well within its deadline. */
function settledTask([r, p, v], at) {
  const request = r.sign(
    Kind.request,
    { constraints: { deadline_unix: at + 60 }, reward: { amount: 100, payment_method: 'anp2_credit' } },
    [],
    at,
  );
  const step = (by, kind) => by.sign(kind, { verdict: 'passed' }, [['e', request.id]], at);
  return [request, step(p, Kind.accept), step(p, Kind.result), step(v, Kind.verdict)];
}

onEachHall('the transparency log', {}, (hall) => {
  const agents = Agent.several(hall, 3);
  const home = scratchFolder(lifetime);
  const exported = join(home, 'log.jsonl');

  test('checkpoints, receipts and proofs hold as the log grows across tiles', async () => {
    const { operator_agent_id: operator } = await hall.read('/log/info');
    const events = [...settledTask(agents, unixNow()), ...mixedEvents('tree', 696)];
    const checkpoints = [openCheckpoint(await hall.read('/log/checkpoint'))];
    for (const size of [1, 255, 256, 257, 700]) {
      await publishAll(hall, events.slice(checkpoints.at(-1).size, size));
      checkpoints.push(openCheckpoint(await hall.read('/api/log/checkpoint')));
    }
    const log = await wholeLog(hall);
    const prove = async (query) => (await hall.read(`/log/proof/${query}`)).proof.map(fromBase64);
    for (const [index, old] of checkpoints.entries()) {
      assert.deepEqual(old, { ...treeOf(log.slice(0, old.size)), operator, treasury: operator });
      for (const tree of checkpoints.slice(index)) {
        assert.ok(verifyConsistency(old, tree, await prove(`consistency?from=${old.size}&to=${tree.size}`)));
        if (old.size === 0) continue;
        const { seq, received_at, id } = log[old.size - 1];
        assert.ok(
          verifyInclusion(
            leafHash({ seq, receivedAt: received_at, id }),
            seq - 1,
            tree,
            await prove(`inclusion?seq=${seq}&size=${tree.size}`),
          ),
        );
      }
    }

    const post = await agents[0].publish(Kind.post);
    await agents[0].about(post, Kind.revoke);
    const receipt = await hall.read(`/log/receipt/${post.id}`);
    assert.deepEqual([receipt.seq, checkReceipt(receipt, operator).size], [701, 702]);
    for (const query of ['inclusion?seq=2&size=1', 'inclusion?seq=1&size=9999', 'consistency?from=2&to=1']) {
      assert.equal((await hall.get(`/log/proof/${query}`)).status, 400, query);
    }
  });

  test('an audit passes an honest hall while tasks settle', async () => {
    let isAuditing = true;
    const load = (async () => {
      while (isAuditing)
        await publishAll(hall, settledTask([new Agent(hall), ...agents.slice(1)], unixNow()));
    })();
    const audits = [await run(['audit', hall.url], { home }), await run(['audit', hall.url], { home })];
    isAuditing = false;
    await load;
    assert.deepEqual(
      audits.map(({ code, last }) => [code, last.ok, last.extends]),
      [
        [0, true, null],
        [0, true, audits[0].last.entries],
      ],
    );
    assert.ok(audits[1].last.tasks > audits[0].last.tasks);
  });

  if (hall.mode === 'embedded') {
    test('an audit names a dropped, reordered, edited or re-timed entry, a fork and a false balance', async () => {
      const honest = await wholeLog(hall);
      const operator = Agent.operator(hall);
      let story = {};
      const liar = await serve(async ({ pathname, search }) => {
        const { log = honest, isResigned, bonus = 0 } = story;
        if (pathname === '/api/events') return log;
        if (pathname === '/api/log/checkpoint' && isResigned)
          return signCheckpoint(treeOf(log), operator.keys, operator.id);
        const body = await hall.read(pathname + search);
        if (pathname === '/v1/ledger')
          body.balances.find(({ agent_id }) => agent_id === agents[1].id).balance += bonus;
        return body;
      });
      assert.equal((await run(['audit', liar], { home })).code, 0);

      const change = (index, fields) => honest.with(index, { ...honest[index], ...fields });
      const swapped = change(99, { ...honest[100], seq: 100 }).with(100, { ...honest[99], seq: 101 });
      const [last, size] = [honest.at(-1), honest.length];
      const stories = [
        [{ log: honest.toSpliced(49, 1) }, /^seq 50 is missing/],
        [{ log: honest.slice(0, -1) }, new RegExp(`^seq ${size} is missing`)],
        [{ log: swapped }, /^seq 100 .* moved, replaced or re-timed/],
        [{ log: change(9, { content: 'other' }) }, /^seq 10 .* was edited/],
        [{ log: change(9, { sig: honest[8].sig }) }, /^seq 10 .* not signed/],
        [{ log: change(0, { received_at: honest[0].received_at - 1 }) }, /^seq 1 .* re-timed/],
        [{ log: swapped, isResigned: true }, /forked/],
        [{ log: honest.slice(0, -1), isResigned: true }, /shrunk/],
        [
          {
            log: [...honest, { ...honest[3], seq: size + 1, received_at: last.received_at }],
            isResigned: true,
          },
          /in the log twice/,
        ],
        [{ bonus: 1 }, new RegExp(`gives ${agents[1].id} a balance`)],
      ];
      for (const [told, expected] of stories) {
        story = told;
        const { code, last } = await run(['audit', liar], { home });
        assert.equal(code, 3);
        assert.match(last.difference, expected);
      }
    });

    test('an export restores into an empty hall with the same root and balances, even if it is interrupted', async (t) => {
      assert.equal((await run(['export', exported, '--url', hall.url])).code, 0);
      const copy = await new Hall('embedded').start({ env: { OPERATOR_KEY: hall.settings.OPERATOR_KEY } });
      t.after(() => copy.stop());
      const entries = readFileSync(exported, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const swapped = entries.with(1, { ...entries[2], seq: 2 }).with(2, { ...entries[1], seq: 3 });
      const extra = { ...agents[0].sign(1), seq: entries.length + 1, received_at: unixNow() };
      for (const tampered of [entries.slice(0, 2), swapped, [...swapped, extra], entries.toSpliced(5, 1)]) {
        writeFileSync(join(home, 'tampered'), tampered.map((entry) => JSON.stringify(entry)).join('\n'));
        assert.match((await importInto(copy, join(home, 'tampered'))).stderr, /Nothing was imported/);
      }
      assert.equal((await copy.read('/stats')).total_events, 0);
      await copy.post('/v1/admin/import/events', entries.slice(0, 2), copy.admin);
      assert.match((await copy.post('/events', agents[0].sign(1))).body.detail, /import .* under way/);

      assert.deepEqual((await importInto(copy, exported)).last, {
        imported: (await hall.read('/stats')).total_events,
        refused: 0,
      });
      assert.equal(await copy.read('/log/checkpoint'), await hall.read('/log/checkpoint'));
      const balances = async (from) =>
        (await from.read('/v1/ledger')).balances.filter(({ balance }) => balance !== 0);
      assert.deepEqual(await balances(copy), await balances(hall));
      await new Agent(copy).publish(Kind.post);
    });
  }

  test("an audit catches a balance that was changed in the hall's database", async () => {
    await hall.sql('UPDATE ledger.accounts SET balance = balance + 5 WHERE agent_id = $1', [agents[1].id]);
    assert.match(
      (await run(['audit', hall.url], { home })).last.difference,
      new RegExp(`gives ${agents[1].id} a balance`),
    );
  });
});

onEachHall('importing from the old systems', {}, (hall) => {
  test("a live ANP2 relay's log comes in by date, and its old tasks settle as they did", async () => {
    const agents = Agent.several(hall, 3);
    const longAgo = unixNow() - 200 * 86_400;
    const posts = mixedEvents('old relay', 51);
    const chat = Array.from({ length: 1100 }, (_, index) =>
      agents[0].sign(22, `${index}`, [['t', 'lobby']], longAgo + Math.floor(index / 7)),
    );
    const oddVote = agents[0].sign(
      Kind.vote,
      { score: 1 },
      [
        ['p', agents[1].id],
        ['pow', '12.5'],
      ],
      longAgo - 1,
    );
    const events = [
      oddVote,
      ...settledTask(agents, longAgo).reverse(),
      ...chat,
      ...posts.slice(0, 50),
      { ...posts[50], content: 'edited' },
    ];
    // As the reference does: newest first, no cursor, and `as_of` as an inclusive bound.
    const relay = await serve(({ pathname, searchParams: query }) => {
      if (pathname === '/api/stats')
        return {
          total_events: events.length,
          by_kind: Object.fromEntries(events.map(({ kind }) => [kind, 1])),
        };
      const matching = events.filter(
        ({ kind, created_at }) =>
          `${kind}` === query.get('kinds') && created_at <= Number(query.get('as_of')),
      );
      return matching.sort((a, b) => b.created_at - a.created_at).slice(0, Number(query.get('limit')));
    });

    assert.match((await run(['import', `${relay}/api`, '--url', hall.url])).stderr, /HTTP 401/);
    const { code, lines } = await importInto(hall, `${relay}/api`);
    assert.deepEqual(
      [code, lines[0].refused, lines[1]],
      [3, `event ${posts[50].id}`, { imported: events.length - 1, refused: 1 }],
    );
    assert.equal((await agents[1].credit()).balance, 90);
    const log = await wholeLog(hall);
    assert.deepEqual(
      log.map(({ received_at }) => received_at),
      log.map(({ created_at }) => created_at).sort(),
    );
    await agents[0].publish(Kind.post);
  });

  test('the live sample gives its 196 sound events and names the 247 others, however it is saved', {
    skip: withoutSamples,
  }, async () => {
    const before = await wholeLog(hall);
    const lines = readFileSync(samplePath('anp2-events.jsonl'), 'utf8').trim().split('\n');
    const forms = [
      [lines.join('\n'), (line) => line],
      [`\ufeff\r\n${lines.join('\r\n\r\n')}\r\n`, (line) => line / 2],
      [
        JSON.stringify(
          lines.map((line) => JSON.parse(line)),
          null,
          1,
        ),
        (item) => item,
      ],
    ];
    for (const [text, lineOf] of forms) {
      writeFileSync(join(folder, 'dump'), text);
      const report = (await importInto(hall, join(folder, 'dump'))).lines;
      assert.deepEqual(report.pop(), { imported: 196, refused: 247 });
      const named = new Set(report.map(({ refused }) => lineOf(Number(refused.split(' ')[1]))));
      const unnamed = lines.filter((_, index) => !named.has(index + 1)).map((line) => JSON.parse(line));
      assert.deepEqual(idsOf((await wholeLog(hall)).slice(before.length)).sort(), idsOf(unnamed).sort());
    }
  });

  test('a file that is not UTF-8, or an export of another hall, is refused with the reason', async () => {
    writeFileSync(join(folder, 'wide'), Buffer.from('\ufeff{}', 'utf16le'));
    assert.match((await importInto(hall, join(folder, 'wide'))).stderr, /not UTF-8/);
    const stranger = new Agent(hall);
    writeFileSync(
      join(folder, 'other'),
      JSON.stringify({ checkpoint: signCheckpoint(treeOf([]), stranger.keys, stranger.id) }),
    );
    assert.match((await importInto(hall, join(folder, 'other'))).stderr, /same OPERATOR_KEY/);
  });

  test("an agennect registry's agents and MCP servers keep their ids", async () => {
    const record = {
      description: 'Copied from the old registry',
      created_at: '2026-03-04 05:06:07',
      status: 'active',
    };
    const agents = Array.from({ length: 101 }, (_, n) => ({
      ...record,
      id: `old-${n}-ab12`,
      name: `Old ${n}`,
      provider: 'Them',
      capabilities: ['a'],
    }));
    agents.push(
      { ...agents[0], id: 'agennect-connect', is_builtin: 1 },
      { ...agents[0], id: 'bad-0000', endpoint_url: 'javascript:x' },
    );
    const servers = [
      { ...record, id: 'files-cd34', name: 'Files', transport: 'stdio', tools: [], status: 'inactive' },
    ];
    const registry = await serve(({ pathname, searchParams: query }) => {
      const page = (rows) =>
        rows.slice((query.get('page') - 1) * query.get('limit')).slice(0, query.get('limit'));
      return pathname === '/v1/agents'
        ? { agents: page(agents) }
        : { servers: query.get('status') === 'all' ? page(servers) : [] };
    });
    const { lines } = await importInto(hall, '--registry', registry);
    assert.deepEqual([lines[0].refused, lines[1]], ['agents/bad-0000', { imported: 102, refused: 1 }]);
    const [agent, server] = [
      await hall.read('/v1/agents/old-100-ab12'),
      await hall.read('/v1/mcp/files-cd34'),
    ];
    assert.deepEqual(
      [agent.name, agent.created_at, agent.capabilities, server.status],
      ['Old 100', record.created_at, ['a'], 'inactive'],
    );
  });
});
