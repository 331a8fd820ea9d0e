import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent as HttpAgent, request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { Kind } from '#lib/protocol/kinds';
import { Agent, publishAll } from './support/agent.js';
import { onEachHall } from './support/hall.js';
import { metric } from './support/metrics.js';
import { StreamTap } from './support/stream.js';
import { eventually } from './support/wait.js';

const MIB = 1024 * 1024;

onEachHall('overload', { modes: ['cluster'], hasOpsPorts: true }, (hall) => {
  const of = (name, series) => metric(hall.processesOf(name)[0], series);
  const resident = (name) => of(name, 'process_resident_memory_bytes');
  const longPosts = (count) => {
    const agent = new Agent(hall);
    return Array.from({ length: count }, (_, index) => agent.sign(Kind.post, `${index}`.padEnd(50_000, 'x')));
  };

  /** Runs `work`, and gives the most that each part's memory grew by meanwhile, in MiB. */
  async function growth(names, work) {
    const read = () => Promise.all(names.map(resident));
    const start = await read();
    let [peak, isDone] = [start, false];
    const done = work().finally(() => {
      isDone = true;
    });
    const watch = async () => {
      while (!isDone) peak = (await read()).map((bytes, index) => Math.max(bytes, peak[index]));
    };
    await Promise.all([done, watch()]);
    return peak.map((bytes, index) => Math.round((bytes - start[index]) / MIB));
  }

  /** Sends a request, and reads none of the reply. */
  async function neverRead(head) {
    const { hostname, port } = new URL(hall.url);
    const socket = connect(Number(port), hostname)
      .on('error', () => {})
      .pause();
    await once(socket, 'connect');
    socket.write(head);
    return socket;
  }
  const get = (path) => `GET ${path} HTTP/1.1\r\nHost: hall\r\n\r\n`;

  test('ten times the bodies that it has room for are shed with 503, in bounded memory', async (t) => {
    const body = Buffer.from(JSON.stringify(longPosts(60)));
    const agent = new HttpAgent();
    async function post() {
      const [response] = await once(
        request(`${hall.url}/events/batch`, { method: 'POST', agent }).end(body),
        'response',
      );
      return `${response.statusCode} ${response.headers['retry-after']} ${JSON.parse(await text(response)).detail}`;
    }
    let answers;
    const grown = await growth(['gateway', 'relay'], async () => {
      answers = await Promise.all(Array.from({ length: 340 }, post));
    });
    t.diagnostic(
      `${answers.filter((answer) => answer.startsWith('200')).length} of 340 accepted; grew by ${grown.join(' and ')} MiB`,
    );

    const kinds = new Set(answers);
    kinds.delete('503 1 the relay service is overloaded');
    assert.deepEqual(kinds, new Set(['200 undefined undefined', '503 1 the gateway is overloaded']));
    assert.ok(
      grown.every((mib) => mib < 640),
      `grew by ${grown} MiB for 970 MiB of bodies`,
    );
    await eventually(async () => assert.equal(await of('gateway', 'guildhall_request_body_bytes'), 0));
    assert.match(await post(), /^200/);
  });

  test('uploads that stall, whatever their encoding, leave room for single events and give theirs back', async () => {
    const heads = [
      `Content-Length: ${3 * MIB}`,
      'Transfer-Encoding: chunked',
      'Content-Length: 9\r\nContent-Encoding: gzip',
    ];
    const sockets = await Promise.all(
      Array.from({ length: 33 }, (_, index) =>
        neverRead(`POST /events HTTP/1.1\r\nHost: hall\r\n${heads[index % 3]}\r\n\r\n`),
      ),
    );
    await eventually(async () => assert.equal(await of('gateway', 'guildhall_request_body_bytes'), 96 * MIB));
    const { status, headers } = await hall.post('/events', longPosts(1)[0], {
      origin: 'https://page.example',
    });
    assert.deepEqual([status, headers.get('access-control-allow-origin')], [503, '*']);
    await new Agent(hall).publish(Kind.post);
    for (const socket of sockets) socket.destroy();
    await eventually(async () => assert.equal(await of('gateway', 'guildhall_request_body_bytes'), 0));
  });

  test('a stream reader that never reads is held to one page, and slows no other', async () => {
    const stalled = await Promise.all(Array.from({ length: 40 }, () => neverRead(get('/stream'))));
    const tap = await StreamTap.open(hall);
    const events = longPosts(400);
    const [grown] = await growth(['gateway'], async () => {
      for (let start = 0; start < events.length; start += 20)
        await publishAll(hall, events.slice(start, start + 20));
      assert.equal((await tap.through(events.at(-1))).length, events.length);
    });
    assert.ok(grown < 250, `grew by ${grown} MiB for 760 MiB of frames`);
    tap.close();
    for (const socket of stalled) socket.destroy();
    await eventually(async () => assert.equal(await of('gateway', 'guildhall_stream_readers'), 0));
  });

  test('past a bound, the connections that have left replies unread the longest are closed', async () => {
    const unsent = () => of('gateway', 'guildhall_unsent_bytes');
    const answered = () => of('gateway', 'guildhall_calls_waiting{callee="relay"}');
    const sockets = [];
    let peak = 0;
    // Each asks for about 15 MiB, which is more than the kernel takes off the gateway's hands.
    for (let count = 0; count < 20; count++) {
      sockets.push(await neverRead(get('/events?limit=1000').repeat(5)));
      await hall.read('/events?limit=1');
      await eventually(async () => assert.equal(await answered(), 0));
      peak = Math.max(peak, await unsent());
    }
    assert.ok(peak > 100 * MIB && peak <= 128 * MIB, `${peak / MIB} MiB unsent`);
    await new Promise((resolve) => sockets[0].on('close', resolve).resume());
    for (const socket of sockets) socket.destroy();
    await eventually(async () => assert.equal(await unsent(), 0));
  });
});
