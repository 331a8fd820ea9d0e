// 5,000 readers, times the scale, while ten events a second are published. Fails unless each gets them all.

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpRequest, percentiles } from './load.js';
import { type Options, onEachTarget } from './run.js';
import { mixedEvents } from './workload.js';

const READERS = 5000;
const EVENTS = 50;
const GAP_MS = 100;
const PATIENCE_MS = 30_000;

export function benchStream(options: Options): Promise<void> {
  const events = mixedEvents(`${options.seed} stream`, EVENTS);
  return onEachTarget(options, ['one-process', 'cluster'], async (target) => {
    const { hostname, port } = new URL(target.url);
    const sentAt: number[] = [];
    const delays: number[] = [];

    async function open(): Promise<Socket> {
      const socket = connect({ host: hostname, port: Number(port) });
      socket.write(httpRequest(target.url, 'GET', '/stream'));
      const [head] = await once(socket, 'data');
      if (!`${head}`.startsWith('HTTP/1.1 200')) throw new Error(`A reader was refused: ${head}`);
      let received = 0;
      return socket.on('data', (chunk: Buffer) => {
        for (let at = chunk.indexOf('data: {'); at !== -1; at = chunk.indexOf('data: {', at + 1)) {
          delays.push(performance.now() - (sentAt[received++] ?? 0));
        }
      });
    }

    const readers: Socket[] = [];
    while (readers.length < READERS * options.scale)
      readers.push(...(await Promise.all(Array.from({ length: 100 }, open))));
    const start = performance.now();
    for (const [index, event] of events.entries()) {
      await sleep(Math.max(0, start + index * GAP_MS - performance.now()));
      // From when it was due, so that a slow publish counts against the hall.
      sentAt.push(start + index * GAP_MS);
      await target.call('POST', '/events', event);
    }
    const expected = readers.length * EVENTS;
    while (delays.length < expected && performance.now() - start < PATIENCE_MS) await sleep(GAP_MS);
    for (const socket of readers) socket.destroy();
    if (delays.length !== expected) throw new Error(`${delays.length} of ${expected} frames arrived`);
    const { medianMs, p99Ms } = percentiles(delays);
    target.say(
      `stream to ${readers.length} readers`,
      `all delivered, median ${medianMs.toFixed(0)} ms, p99 ${p99Ms.toFixed(0)} ms`,
    );
  });
}
