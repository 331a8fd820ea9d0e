import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lifetime } from '../lifetime.js';
import { connect } from './client.js';
import { ownCall } from './contract.js';
import { listen } from './server.js';
import { MAX_WIRE_BYTES } from './wire.js';

const text = {
  encode: (message, writer) => writer.raw(Buffer.from(message)),
  decode: (bytes) => Buffer.from(bytes).toString(),
};
const contract = { name: 'Test', methods: { run: { name: 'Run', requestType: text, responseType: text } } };

function lifetimeOf(t) {
  const lifetime = new Lifetime();
  t.after(() => lifetime.stop());
  return lifetime;
}

const serve = (run, lifetime) => listen({ address: '127.0.0.1:0', secret: 's' }, contract, { run }, lifetime);

function dial(port, lifetime) {
  const { run } = connect({ name: 'test', address: `127.0.0.1:${port}`, secret: 's' }, contract, lifetime);
  return (request) => run(request, ownCall());
}

test('a service that takes connections and never speaks is unavailable within seconds', async (t) => {
  const lifetime = lifetimeOf(t);
  const silent = createServer((socket) => lifetime.onStop(() => socket.destroy()));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  lifetime.onStop(() => silent.close());
  const start = Date.now();
  await assert.rejects(dial(silent.address().port, lifetime)(''), { status: 503 });
  assert.ok(Date.now() - start < 15_000);
});

test('an answer that is too large fails alone', async (t) => {
  const lifetime = lifetimeOf(t);
  const answer = async (size) => (size === 'large' ? 'x'.repeat(MAX_WIRE_BYTES) : sleep(200, 'fine'));
  const run = dial(await serve(answer, lifetime), lifetime);
  const [large, small] = await Promise.allSettled([run('large'), run('small')]);
  assert.deepEqual([large.reason.status, small.value], [500, 'fine']);
});

test('a service that is stopping answers the calls that it has', async (t) => {
  const service = new Lifetime();
  let stopped;
  const port = await serve(() => {
    stopped = service.stop();
    return sleep(1200, 'done');
  }, service);
  assert.equal(await dial(port, lifetimeOf(t))(''), 'done');
  await stopped;
});
