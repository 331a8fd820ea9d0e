// 5,000 readers, times the scale, while ten events a second are published. Fails unless each gets them all.

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpRequest, percentiles } from './load.js';
import { type Options, onEachHall, onPeer, type Target } from './run.js';
import { mixedEvents } from './workload.js';

const READERS = 5000;
const EVENTS = 50;
const GAP_MS = 100;
const PATIENCE_MS = 30_000;

async function measure(target: Target): Promise<void> {
  const { options } = target;
  const events = mixedEvents(`${options.seed} stream`, EVENTS);
  const { hostname, port } = new URL(target.url);
  const sentAt: number[] = [];
  const delays: number[] = [];

  async function open(): Promise<Socket | undefined> {
    const socket = connect({ host: hostname, port: Number(port) });
    socket.write(httpRequest(target.url, 'GET', '/stream'));
    const [head] = await once(socket, 'data');
    if (!`${head}`.startsWith('HTTP/1.1 200')) return void socket.destroy();
    let received = 0;
    return socket.on('data', (chunk: Buffer) => {
      for (let at = chunk.indexOf('data: {'); at !== -1; at = chunk.indexOf('data: {', at + 1)) {
        delays.push(performance.now() - (sentAt[received++] ?? 0));
      }
    });
  }

  const readers: Socket[] = [];
  const wanted = READERS * options.scale;
  for (let tried = 0; tried < wanted && readers.length === tried; tried += 100)
    readers.push(
      ...(await Promise.all(Array.from({ length: 100 }, open))).filter((socket) => socket !== undefined),
    );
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
  const served = readers.length < wanted ? `refused all but ${readers.length}` : 'all delivered';
  target.say(
    `stream to ${wanted} readers`,
    `${served}, median ${medianMs.toFixed(0)} ms, p99 ${p99Ms.toFixed(0)} ms`,
  );
}

export async function benchStream(options: Options): Promise<void> {
  await onPeer(options, 'relay', measure);
  await onEachHall(options, ['one-process', 'cluster'], measure);
}
