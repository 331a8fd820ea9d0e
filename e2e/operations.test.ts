// One cluster with two replicas of each part serves every test here, in order.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { Kind } from '#lib/protocol/kinds';
import { DRILL_HALL, runDrill, SHORT } from '../deploy/drill/drill.js';
import { opsUrl } from '../deploy/local/halls.js';
import { postgresProgram } from '../deploy/local/stores.js';
import { Agent } from './support/agent.js';
import { Collector } from './support/collector.js';
import { Hall, onEachHall } from './support/hall.js';
import { metric } from './support/metrics.js';
import { eventually } from './support/wait.js';

const collector = new Collector();
const tracing = await collector.start();

function newTrace() {
  const id = randomBytes(16).toString('hex');
  return { id, headers: { traceparent: `00-${id}-${randomBytes(8).toString('hex')}-01` } };
}

const hasPath = (trace, ...steps) =>
  eventually(() => {
    const paths = collector.paths(trace.id);
    assert.ok(paths.includes(steps.join(' > ')), `no ${steps.join(' > ')} in\n${paths.join('\n')}`);
  });

const NEW_AGENT = {
  name: 'Glassblower',
  description: 'Blows glass to order, in any colour.',
  provider: 'Test',
};
const PUBLISH = ['gateway: POST /events', 'gateway: grpc relay.Publish', 'relay: relay.Publish'];

onEachHall(
  'operations',
  { ...DRILL_HALL, env: { ...DRILL_HALL.env, ...tracing }, modes: ['cluster'] },
  (hall) => {
    const parts = () => Object.keys(DRILL_HALL.replicas).flatMap((name) => hall.processesOf(name));
    const deliveries = [];
    const receiver = createServer((req, res) => {
      deliveries.push(req.headers.traceparent);
      res.end();
    });
    after(() => receiver.close());

    test('one trace follows a task from the gateway through SQL and the feeds to its webhook', async () => {
      await once(receiver.listen(0, '127.0.0.1'), 'listening');
      const url = `http://127.0.0.1:${receiver.address().port}`;
      const hook = await hall.post(
        '/v1/admin/webhooks',
        { name: 'traced', url, events: ['task.requested'] },
        hall.admin,
      );
      const trace = newTrace();
      await hall.post(
        '/events',
        new Agent(hall).sign(Kind.request, { capability: 'test.echo' }),
        trace.headers,
      );

      await hasPath(trace, ...PUBLISH, 'relay: sql INSERT relay.events');
      await hasPath(trace, ...PUBLISH, 'ledger: ledger.follow log', 'ledger: sql INSERT ledger.tasks');
      await hasPath(trace, ...PUBLISH, 'webhook-dispatcher: webhook_dispatcher.follow ledger');
      await hasPath(trace, ...PUBLISH, 'webhook-dispatcher: webhook.send');
      assert.deepEqual(
        deliveries.map((traceparent) => traceparent.split('-')[1]),
        [trace.id],
      );
      await hall.request('DELETE', `/v1/admin/webhooks/${hook.body.id}`, undefined, hall.admin);
    });

    test('a registration is traced into search, and neither spans nor logs hold a secret', async () => {
      const trace = newTrace();
      await hall.post('/v1/agents', NEW_AGENT, {
        ...hall.admin,
        ...trace.headers,
        'x-request-id': 'glass-1',
      });
      const create = [
        'gateway: POST /agents',
        'gateway: grpc registry.CreateAgent',
        'registry: registry.CreateAgent',
      ];
      await hasPath(trace, ...create, 'search: search.follow registry');

      const line = hall
        .processesOf('gateway')[0]
        .output.split('\n')
        .find((text) => text.includes('glass-1'));
      assert.equal(JSON.parse(line).trace_id, trace.id);
      assert.deepEqual(collector.of(trace.id).find(({ name }) => name === 'POST /agents').attributes, {
        'guildhall.request_id': 'glass-1',
        'http.response.status_code': 201,
      });
      const told = JSON.stringify([collector.spans, parts().map(({ output }) => output)]);
      const { ADMIN_TOKEN, OPERATOR_KEY, CLUSTER_SECRET, DATABASE_URL } = hall.settings;
      for (const secret of [ADMIN_TOKEN, OPERATOR_KEY, CLUSTER_SECRET, new URL(DATABASE_URL).password])
        assert.ok(!told.includes(secret));
    });

    test('calls that travel and commit together each keep their own trace', async () => {
      const traces = Array.from({ length: 40 }, newTrace);
      const events = traces.map(() => new Agent(hall).sign(Kind.profile, { name: 'Traced' }));
      await Promise.all(traces.map(({ headers }, index) => hall.post('/events', events[index], headers)));

      const isInsert = ({ name }) => name === 'sql INSERT relay.events';
      for (const trace of traces) {
        await hasPath(trace, ...PUBLISH, 'search: search.follow log');
        await eventually(() => {
          const own = collector.of(trace.id);
          const batches = [...own, ...own.flatMap(({ links }) => links)].map(({ spanId }) => spanId);
          assert.ok(collector.spans.some((span) => isInsert(span) && batches.includes(span.parentSpanId)));
        });
      }
      const commits = traces.flatMap(({ id }) => collector.of(id)).filter(isInsert);
      assert.ok(commits.length < traces.length, 'no two events were committed together');
    });

    test('polls and upkeep start no trace', () => {
      const roots = collector.spans.filter(({ parentSpanId }) => !parentSpanId);
      assert.deepEqual([...new Set(roots.map(({ service }) => service))], ['gateway']);
    });

    test('each process has probes and metrics on a port of its own, and the public /metrics stays JSON', async () => {
      for (const part of parts()) {
        for (const path of ['/livez', '/readyz'])
          assert.equal((await fetch(opsUrl(part) + path)).status, 200);
        assert.ok((await metric(part, 'process_resident_memory_bytes')) > 0);
      }
      const [gateway] = hall.processesOf('gateway');
      const published = 'guildhall_request_seconds_count{method="POST",route="/api/events",status="200"}';
      assert.equal(await metric(gateway, published), 41);
      const answered = 'guildhall_call_seconds_count{service="relay",method="Publish",status="200"}';
      const counts = await Promise.all(hall.processesOf('relay').map((relay) => metric(relay, answered)));
      assert.equal(counts[0] + counts[1], 41);
      assert.equal(
        await metric(hall.processesOf('webhook-dispatcher')[0], 'guildhall_webhook_queue_depth'),
        0,
      );
      assert.equal(typeof (await hall.read('/metrics')), 'object');
      assert.equal((await hall.get('/readyz')).status, 404);
    });

    test('a follower that cannot write shows its lag', async () => {
      const [ledger] = hall.processesOf('ledger');
      const lag = () => metric(ledger, 'guildhall_follower_lag_entries{follower="ledger.log",feed="relay"}');
      await hall.sql('ALTER TABLE ledger.tasks RENAME TO away');
      await new Agent(hall).request();
      await eventually(async () => assert.equal(await lag(), 1));
      await hall.sql('ALTER TABLE ledger.away RENAME TO tasks');
      await eventually(async () => assert.equal(await lag(), 0));
    });

    test('calls under way on a replica that dies are answered by another', async () => {
      // From here on, restarts are quicker without the tracing SDK.
      for (const { options } of parts()) delete options.env.OTEL_EXPORTER_OTLP_ENDPOINT;
      const [relay] = hall.processesOf('relay');
      const [gateway] = hall.processesOf('gateway');
      const agent = new Agent(hall);
      process.kill(relay.pid, 'SIGSTOP');
      const posts = [];
      await eventually(async () => {
        posts.push(hall.post('/events', agent.sign(Kind.post)));
        assert.ok((await metric(gateway, 'guildhall_calls_waiting{callee="relay"}')) >= 5);
      });
      await relay.stop('SIGKILL');
      assert.deepEqual(new Set((await Promise.all(posts)).map(({ status }) => status)), new Set([200]));
      await relay.start();
    });

    test('with search down, publishing and payment work', () =>
      hall.without('search', async () => {
        const [requester, provider, verifier] = Agent.several(hall, 3);
        const task = await requester.request();
        await provider.about(task, Kind.result);
        await verifier.about(task, Kind.verdict, { verdict: 'passed' });
        assert.equal((await provider.credit()).balance, 9);
        const { status, text } = await hall.get('/v1/search?q=glass');
        assert.deepEqual([status, text.includes('the search service is unavailable')], [503, true]);
      }));

    test('with the relay down, the registry works', () =>
      hall.without('relay', async () => {
        const { body } = await hall.post('/v1/agents', { ...NEW_AGENT, name: 'Cooper' }, hall.admin);
        assert.equal((await hall.read(`/v1/agents/${body.id}`)).name, 'Cooper');
        await eventually(async () =>
          assert.equal((await hall.read('/v1/search?q=cooper')).results[0]?.id, body.id),
        );
      }));

    test('the short drill passes', (t) => {
      const processes = [...parts(), ...hall.processesOf('nats'), ...hall.processesOf('postgres')];
      return runDrill({ url: hall.url, urls: hall.urls, env: hall.env, processes }, SHORT, (line) =>
        t.diagnostic(line),
      );
    });

    test('a dump of a running hall restores to one that answers the same and takes new events', async (t) => {
      const { DATABASE_URL, DATA_DIR, OPERATOR_KEY, ADMIN_TOKEN, REGISTRY_URL } = hall.settings;
      const run = (program, ...args) => promisify(execFile)(postgresProgram(program), args);
      const dump = join(DATA_DIR, 'hall.dump');
      const target = DATABASE_URL.replace(/postgres$/, 'restored');
      const paths = ['/events?after_seq=0&limit=1000', '/v1/tasks?limit=1000', '/v1/agents?limit=100'];
      const snapshot = async (of) => [
        await Promise.all(paths.map((path) => of.pages(path, hall.admin))),
        (await of.read('/v1/search?q=glassblower')).results[0].id,
        await Agent.operator(of).credit(),
      ];
      const before = await snapshot(hall);
      await run('pg_dump', '--format=custom', `--file=${dump}`, DATABASE_URL);
      await new Agent(hall).publish(Kind.post, 'after the dump');
      await run('createdb', `--maintenance-db=${DATABASE_URL}`, 'restored');
      await run('pg_restore', '--no-owner', '--single-transaction', `--dbname=${target}`, dump);

      const restored = new Hall('embedded');
      t.after(() => restored.stop());
      const env = { DATABASE_URL: target, OPERATOR_KEY, ADMIN_TOKEN, REGISTRY_URL };
      await restored.start({ prepare: undefined, env });
      await eventually(async () => assert.deepEqual(await snapshot(restored), before));
      const task = await new Agent(restored).request();
      assert.equal((await restored.read(`/task/${task.id}`)).status, 'pending');
    });
  },
);
