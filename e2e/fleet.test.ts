import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MockFleet, register, registerMany } from './support/fleet.js';
import { onEachHall } from './support/hall.js';
import { hang } from './support/mock-server.js';
import { isSignedWith, Receiver, targetsOf } from './support/receiver.js';
import { eventually } from './support/wait.js';

const CHECKER = 'health-checker';
const DISPATCHER = 'webhook-dispatcher';
const replicas = { [CHECKER]: 2, [DISPATCHER]: 2 };

// bench/probes.ts does the same with 10,000 agents and the default settings.
const SCALED = {
  HEALTH_CHECK_INTERVAL: '60000',
  HEALTH_CHECK_TIMEOUT: '3000',
  HEALTH_CHECK_CONCURRENCY: '24',
};

onEachHall('a large fleet, and outages', { modes: ['cluster'], replicas, env: SCALED }, (hall) => {
  test('1,000 agents, a tenth hanging, are all probed within an interval, and by one replica each', async (t) => {
    const fleet = await new MockFleet(1000).start();
    t.after(() => fleet.stop());
    await hall.without(CHECKER, () => fleet.register(hall));
    const intervalMs = Number(SCALED.HEALTH_CHECK_INTERVAL);
    await eventually(async () => {
      assert.equal(fleet.probeTimes('hanging').filter((times) => times.length >= 3).length, 100);
      assert.equal((await hall.read('/v1/health?state=down')).agents.length, 100);
    }, 3 * intervalMs);

    const inFirstInterval = (times) =>
      times.filter((at) => at < fleet.received[0].at + 0.9 * intervalMs).length;
    assert.deepEqual(fleet.probeTimes('prompt').map(inFirstInterval), Array(900).fill(1));
    assert.deepEqual(fleet.probeTimes('hanging').map(inFirstInterval), Array(100).fill(3));
    assert.equal(fleet.overlaps, 0);
    // More than one replica's bound shows that both took part.
    const width = Number(SCALED.HEALTH_CHECK_CONCURRENCY);
    assert.ok(
      fleet.peakFirstProbes > width && fleet.peakFirstProbes <= 2 * width,
      `${fleet.peakFirstProbes}`,
    );
  });

  test('while the ledger is down, only a new webhook for task events is refused', async (t) => {
    await hall.without('ledger', async () => {
      const receiver = await Receiver.subscribe(t, hall, ['agent.create']);
      const id = await register(hall);
      assert.deepEqual(targetsOf(await receiver.drained()), [id]);
      const fields = { name: 'x', url: receiver.url, events: ['task.*'] };
      const { status, body } = await hall.post('/admin/webhooks', fields, hall.admin);
      assert.deepEqual([status, body.error], [503, 'the ledger service is unavailable']);
    });
  });

  test('a delivery is given up after its last retry, can be sent again, and in time leaves the log', async (t) => {
    const receiver = await Receiver.subscribe(t, hall, ['mcp.*'], 500);
    const age = (change) =>
      hall.sql(`UPDATE webhook_dispatcher.deliveries SET ${change} WHERE lane = $1`, [receiver.hook.id]);
    await receiver.admin('POST', '/test');
    await eventually(async () => {
      await age('failures = 35');
      assert.equal((await receiver.log('?status=failed'))[0].next_attempt_at, null);
    });
    receiver.behaviour = 200;
    assert.equal((await receiver.admin('POST', '/redeliver')).body.queued, 1);
    await receiver.drained();
    assert.equal((await receiver.log('?status=delivered')).length, 1);

    await age(`queued_at = now() - interval '8 days'`);
    const { event_id } = (await receiver.admin('POST', '/test')).body;
    await hall.without(DISPATCHER, async () => {});
    await eventually(async () =>
      assert.deepEqual(
        (await receiver.log()).map((row) => row.event_id),
        [event_id],
      ),
    );
  });

  test('with the receiver down and the dispatcher killed midway, 1,000 events all arrive, signed', async (t) => {
    const receiver = await Receiver.subscribe(t, hall, ['agent.create'], hang);
    await receiver.stop();
    const ids = await registerMany(hall, 500);
    await receiver.attempted();
    // These attempts are under way at the kill, so only their leases bring them back.
    await receiver.start();
    await eventually(() => assert.ok(receiver.received.length > 0));
    const whileDead = async () => {
      await receiver.stop();
      ids.push(...(await registerMany(hall, 500, (index) => ({ name: `Later ${index}` }))));
    };
    await hall.without(DISPATCHER, whileDead, 'SIGKILL');

    receiver.received.length = 0;
    receiver.behaviour = 200;
    await receiver.start();
    const payloads = await receiver.drained(120_000);
    assert.deepEqual([...new Set(targetsOf(payloads))].sort(), ids.sort());
    assert.equal(new Set(payloads.map(({ id }) => id)).size, 1000);
    assert.ok(receiver.received.every((request) => isSignedWith(receiver.hook.secret, request)));
  });
});
