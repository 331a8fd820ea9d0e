import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { Kind } from '#lib/protocol/kinds';
import { CLI } from '../deploy/local/halls.js';
import { Agent } from './support/agent.js';
import { register, registerMany } from './support/fleet.js';
import { onEachHall } from './support/hall.js';
import { hang, MockServer, mockFor } from './support/mock-server.js';
import { isSignedWith, Receiver, targetsOf } from './support/receiver.js';
import { eventually } from './support/wait.js';

const DISPATCHER = 'webhook-dispatcher';
const denied = await new MockServer().start();
after(() => denied.stop());

const eventsOf = (payloads) => payloads.map(({ event }) => event);

onEachHall('webhooks', { replicas: { [DISPATCHER]: 2 }, env: { OUTBOUND_DENY: denied.url } }, (hall) => {
  const subscribe = (t, events?, behaviour?) => Receiver.subscribe(t, hall, events, behaviour);

  test("an event arrives once, in agennect's form, with one id for every receiver and the audit log", async (t) => {
    const [first, second] = [await subscribe(t, ['agent.create']), await subscribe(t, ['agent.create'])];
    assert.match(first.hook.secret, /^whsec_[\w-]{43}$/);
    const id = await register(hall, { name: 'Café 天気' });
    const [entry] = (await hall.read(`/admin/audit?target_id=${id}`, hall.admin)).entries;

    const [{ delivered_at, ...payload }, ...more] = await first.drained();
    const data = {
      actor: 'env-bootstrap',
      target_type: 'agent',
      target_id: id,
      before: null,
      after: entry.after,
    };
    assert.deepEqual([payload, more], [{ id: entry.id, event: 'agent.create', data }, []]);
    assert.equal(new Date(delivered_at).toISOString(), delivered_at);
    assert.equal((await second.drained())[0].id, entry.id);

    const [request] = first.received;
    assert.deepEqual(
      [request.method, request.path, request.headers['content-type'], request.headers['user-agent']],
      ['POST', '/hook', 'application/json', 'agennect-open-webhook/0.1'],
    );
    assert.ok(isSignedWith(first.hook.secret, request) && !isSignedWith(second.hook.secret, request));
    const row = await first.listed();
    assert.deepEqual(
      [row.last_status, row.last_error, row.delivery_count, row.failure_count],
      [200, null, 1, 0],
    );
  });

  test('a new webhook gets nothing from before its creation', async (t) => {
    await new Agent(hall).request();
    await registerMany(hall, 20);
    const older = await subscribe(t, ['*', 'task.*']);
    await Promise.all([registerMany(hall, 20), new Agent(hall).request()]);
    const newer = await subscribe(t, ['*', 'task.*']);
    const id = await register(hall);
    assert.deepEqual(targetsOf(await newer.drained()), [newer.hook.id, id]);
    assert.equal((await older.drained()).length, 24);
  });

  test('registry fault 10: a test goes once to its own webhook, whatever that subscribes to', async (t) => {
    const tested = await subscribe(t, ['agent.create']);
    const other = await subscribe(t, ['*']);
    const { body } = await tested.admin('POST', '/test');
    const [{ id, event, data }, ...more] = await tested.drained();
    assert.deepEqual(
      [id, event, data.webhook_id, data.webhook_name, more],
      [body.event_id, 'webhook.test', tested.hook.id, 'receiver', []],
    );
    assert.deepEqual(eventsOf(await other.drained()), ['webhook.create']);
  });

  test("one receiver is not told another's path or query", async (t) => {
    const watcher = await subscribe(t, ['webhook.*']);
    const fields = { name: 'chat', url: `${watcher.url}/T0KEN?key=T0KEN`, events: ['user.update'] };
    const { body } = await hall.post('/admin/webhooks', fields, hall.admin);
    await hall.request('DELETE', `/admin/webhooks/${body.id}`, undefined, hall.admin);
    const told = (await watcher.drained()).filter(({ data }) => data.target_id === body.id);
    assert.deepEqual(
      told.map(({ data }) => (data.after ?? data.before).url),
      [watcher.url, watcher.url],
    );
  });

  test('registry fault 27: a prefix takes in its events, and a wrong list is refused', async (t) => {
    const receiver = await subscribe(t, ['agent.*', 'agent.create', 'agent.*']);
    assert.deepEqual(receiver.hook.events, ['agent.*', 'agent.create']);
    await hall.request('DELETE', `/agents/${await register(hall)}`, undefined, hall.admin);
    assert.deepEqual((await subscribe(t, [])).hook.events, ['*']);
    assert.deepEqual(eventsOf(await receiver.drained()), ['agent.create', 'agent.delete']);

    for (const events of ['agent.create', ['agent.made'], ['agents.*'], [7], {}]) {
      const { status, body } = await hall.post(
        '/admin/webhooks',
        { name: 'x', url: receiver.url, events },
        hall.admin,
      );
      assert.deepEqual([status, body.error.startsWith('events')], [400, true], body.error);
    }
  });

  test('task events reach those who ask for them by name, and a rebuilt ledger repeats none', async (t) => {
    const [tasks, all] = [await subscribe(t, ['task.*']), await subscribe(t, ['*'])];
    const [requester, provider, verifier] = Agent.several(hall, 3);
    const request = await requester.request({ verifiers: [verifier.id] });
    await provider.about(request, Kind.result);
    await verifier.about(request, Kind.verdict, { verdict: 'passed' });
    await tasks.drained();

    const rebuild = () =>
      promisify(execFile)(process.execPath, [CLI, 'rebuild', 'ledger'], { env: hall.env });
    await (hall.mode === 'embedded' ? hall.without('ledger', rebuild) : rebuild());
    const payloads = await tasks.drained();
    assert.deepEqual(eventsOf(payloads), ['task.requested', 'task.settled', 'task.closed']);
    assert.deepEqual([payloads[1].data.task_id, payloads[1].data.provider], [request.id, provider.id]);
    assert.deepEqual(eventsOf(await all.drained()), ['webhook.create']);
  });

  test('registry fault 25: an event outlasts a crash and a receiver that is down, then failing, and can be replayed', async (t) => {
    const receiver = await subscribe(t, ['agent.create'], 500);
    await receiver.stop();
    await register(hall);
    const { event_id, status, last_attempt } = await receiver.attempted();
    assert.deepEqual([status, last_attempt.status], ['pending', 0]);
    if (hall.mode === 'embedded') await hall.without(DISPATCHER, async () => {}, 'SIGKILL');
    await receiver.start();
    await eventually(async () => assert.equal((await receiver.listed()).last_error, 'HTTP 500'));
    receiver.behaviour = 204;
    await receiver.drained();

    const { attempts, payload } = (await receiver.admin('GET', `/deliveries/${event_id}`)).body;
    assert.deepEqual([...new Set(attempts.map(({ status }) => status))], [204, 500, 0]);
    const row = await receiver.listed();
    assert.deepEqual(
      [row.delivery_count, row.failure_count, row.last_error],
      [attempts.length, attempts.length - 1, null],
    );

    const before = receiver.received.length;
    assert.equal((await receiver.admin('POST', '/redeliver')).body.queued, 0);
    assert.equal((await receiver.admin('POST', `/deliveries/${event_id}/redeliver`)).body.queued, 1);
    assert.deepEqual(await receiver.drained(), Array(before + 1).fill(payload));
    assert.equal(receiver.received.at(-1).headers['x-guildhall-attempt'], `${attempts.length + 1}`);
  });

  test('a receiver that hangs holds up no other, and replicas send nothing twice', async (t) => {
    const [dead, live] = [await subscribe(t, ['agent.create'], hang), await subscribe(t, ['agent.create'])];
    const ids = await registerMany(hall, 200);
    assert.deepEqual([...new Set(targetsOf(await live.drained()))].sort(), ids.sort());
    // On a busy machine an attempt may time out, which is the one good reason for a repeat.
    assert.ok(live.received.length <= 200 + (await live.listed()).failure_count);
    assert.ok(dead.received.length > 0 && dead.received.length < 200, `${dead.received.length}`);
    assert.equal(new Set((await live.log('?limit=64')).map(({ event_id }) => event_id)).size, 200);
  });

  test('a pause skips its own events, and holds those from before it', async (t) => {
    const receiver = await subscribe(t, ['agent.create'], 503);
    const pause = async (paused) => (await receiver.admin('PUT', '', { paused })).body;
    const before = await register(hall);
    assert.deepEqual(await pause(true), { id: receiver.hook.id, paused: true, changed: true });
    assert.equal((await pause(true)).changed, false);
    assert.notEqual((await receiver.listed()).paused_at, null);
    await register(hall);
    for (const action of ['/test', '/redeliver'])
      assert.equal((await receiver.admin('POST', action)).status, 400);

    receiver.behaviour = 200;
    await pause(false);
    const after = await register(hall);
    assert.deepEqual([...new Set(targetsOf(await receiver.drained()))], [before, after]);
  });

  test('registry fault 22: the signing key is kept secret, and rotation signs retries with the new one', async (t) => {
    let secret = '';
    const receiver = await subscribe(t, ['agent.create'], (res, request) =>
      res.writeHead(isSignedWith(secret, request) ? 200 : 401).end(),
    );
    await register(hall);
    await receiver.attempted();
    secret = (await receiver.admin('POST', '/rotate')).body.secret;
    await receiver.drained();
    assert.ok(!isSignedWith(receiver.hook.secret, receiver.received.at(-1)));

    const shown = JSON.stringify([
      await receiver.listed(),
      await receiver.log(),
      await hall.read('/admin/audit', hall.admin),
      hall.processesOf(DISPATCHER).map(({ output }) => output),
    ]);
    for (const text of [secret, receiver.hook.secret])
      assert.ok(!shown.includes(text) && !shown.includes(createHash('sha256').update(text).digest('hex')));
    if (hall.mode === 'embedded') assert.equal(statSync(join(hall.env.DATA_DIR, 'postgres')).mode & 0o077, 0);
  });

  test('registry fault 16, interop 7: a redirect from a receiver is a failure, and is not followed', async (t) => {
    const elsewhere = await mockFor(t);
    const receiver = await subscribe(t, ['mcp.create'], (res) =>
      res.writeHead(307, { location: elsewhere.url }).end(),
    );
    await receiver.admin('POST', '/test');
    const { status, last_attempt } = await receiver.attempted();
    assert.deepEqual([status, last_attempt.error, elsewhere.received], ['pending', 'HTTP 307', []]);
  });

  test('every change to a webhook is in the audit log when its request returns', async (t) => {
    const receiver = await subscribe(t, ['mcp.*']);
    const { id, name, url, events } = receiver.hook;
    await receiver.admin('PUT', '', { paused: true });
    await receiver.admin('PUT', '', { paused: true });
    await receiver.admin('PUT', '', { paused: false });
    await receiver.admin('POST', '/rotate');
    const { event_id } = (await receiver.admin('POST', '/test')).body;
    await receiver.drained();
    await receiver.admin('POST', `/deliveries/${event_id}/redeliver`);
    assert.deepEqual((await receiver.admin('DELETE')).body, { ok: true });

    const { entries } = await hall.read(`/admin/audit?target_type=webhook&target_id=${id}`, hall.admin);
    assert.deepEqual(entries.map(({ action, before, after }) => [action, before, after]).reverse(), [
      ['webhook.create', null, { name, url, events }],
      ['webhook.pause', { paused: false }, { paused: true }],
      ['webhook.resume', { paused: true }, { paused: false }],
      ['webhook.rotate', null, null],
      ['webhook.test', null, null],
      ['webhook.redeliver', null, { event_id, queued: 1 }],
      ['webhook.delete', { name, url }, null],
    ]);
    assert.ok(entries.every(({ actor_name, ip }) => actor_name === 'env-bootstrap' && ip === '127.0.0.1'));
    assert.equal(await receiver.listed(), undefined);
  });

  test('each route checks the token, then the scope, the id and the body', async (t) => {
    const receiver = await subscribe(t, ['mcp.*']);
    const { token } = (await hall.post('/admin/tokens', { name: 'writer', scope: 'write' }, hall.admin)).body;
    const event = `/deliveries/${randomUUID()}`;
    const ofOne = ['PUT ', 'DELETE ', 'POST /test', 'POST /rotate', 'POST /redeliver', 'GET /deliveries'];
    const routes = [...ofOne, `GET ${event}`, `POST ${event}/redeliver`].flatMap((route) => [
      route.replace(' ', ` /${randomUUID()}`),
      route.replace(' ', ' /%00'),
    ]);
    for (const route of ['GET ', 'POST ', ...routes]) {
      const [method, suffix] = route.split(' ');
      const statusFor = async (headers) =>
        (await hall.request(method, `/admin/webhooks${suffix}`, undefined, headers)).status;
      assert.deepEqual(
        [await statusFor({}), await statusFor({ authorization: `Bearer ${token}` })],
        [401, 403],
        route,
      );
      if (suffix) assert.equal(await statusFor(hall.admin), 404, route);
    }
    assert.equal((await receiver.admin('GET', '/deliveries/%00')).status, 404);
    assert.equal((await receiver.admin('GET', '/deliveries?cursor=x')).status, 400);
    for (const body of [{}, { paused: 'false' }, 'null', '{'])
      assert.equal((await receiver.admin('PUT', '', body)).status, 400);

    for (const [fields, why] of [
      [{ name: ' ' }, /^name/],
      [{ name: 'a\0b' }, /^name/],
      [{ name: 'x'.repeat(5000) }, /^name/],
      [{ url: undefined }, /^url/],
      [{ url: 'not a url' }, /^url/],
      [{ url: receiver.url.replace('http', 'ftp') }, /^url/],
      [{ url: `${receiver.url}/\0` }, /^url/],
      [{ url: receiver.url.replace('//', '//user:secret@') }, /password/],
      [{ url: denied.url }, /OUTBOUND_DENY/],
    ]) {
      const { status, body } = await hall.post(
        '/admin/webhooks',
        { name: 'x', url: receiver.url, ...fields },
        hall.admin,
      );
      assert.equal(status, 400, JSON.stringify(fields));
      assert.match(body.error, why);
    }
  });

  test('a hall holds 100 webhooks, however many are asked for at once', async (t) => {
    const { url, hook } = await subscribe(t, ['mcp.*']);
    const create = () =>
      hall.post('/admin/webhooks', { name: 'one of many', url, events: hook.events }, hall.admin);
    const answers = await Promise.all(Array.from({ length: 104 }, create));
    const made = answers.filter(({ status }) => status === 201);
    await Promise.all(
      made.map(({ body }) => hall.request('DELETE', `/admin/webhooks/${body.id}`, undefined, hall.admin)),
    );
    assert.deepEqual([made.length, answers.filter(({ status }) => status === 409).length], [99, 5]);
  });
});
