// Those who are told things: stream readers and a webhook's receiver.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';
import type { Lifetime } from '#lib/runtime/lifetime';
import { LOOPBACK } from '../local/ports.js';
import type { Balancer } from './balancer.js';

const RECONNECT_MS = 200;

/** Follows the log from its start as an EventSource does, and gives the growing list of the ids that it saw. */
export function followStream(hall: Balancer, lifetime: Lifetime): string[] {
  const seen: string[] = [];
  let lastEventId = '0';
  lifetime.every(RECONNECT_MS, 'reading the stream', async (signal) => {
    const parser = createParser({
      onEvent({ id, data }) {
        lastEventId = id ?? lastEventId;
        seen.push(JSON.parse(data).id);
      },
    });
    const { body } = await fetch(`${hall.pick()}/stream`, {
      headers: { 'Last-Event-ID': lastEventId },
      signal,
    });
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) parser.feed(text);
  });
  return seen;
}

interface Delivery {
  event: string;
  data: { target_id?: string; task_id?: string };
}

/** Subscribes a receiver, and gives the growing list of what came, each as `event subject`. */
export async function receiveWebhooks(hall: Balancer, lifetime: Lifetime): Promise<string[]> {
  const received: string[] = [];
  const server = createServer(async (req, res) => {
    // A sender that is killed leaves half a body.
    const delivery = (await json(req).catch(() => undefined)) as Delivery | undefined;
    if (delivery) received.push(`${delivery.event} ${delivery.data.target_id ?? delivery.data.task_id}`);
    res.end();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  lifetime.onStop(() => server.close().closeAllConnections());

  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  await hall.insist('/v1/admin/webhooks', () => ({
    name: 'drill',
    url,
    events: ['agent.create', 'task.settled'],
  }));
  return received;
}
