import type { SignedEvent } from '#lib/protocol/event';
import { httpRequest, type LoadResult, runLoad } from './load.js';

const WARM_UP_SHARE = 0.2;

async function storedEvents(url: string): Promise<number> {
  return ((await (await fetch(`${url}/stats`)).json()) as { total_events: number }).total_events;
}

/** Events a second. Fails unless the log grew by exactly the events sent. */
export async function timePublishing(
  url: string,
  events: SignedEvent[],
  { connections, batchSize }: { connections: number; batchSize: number },
): Promise<LoadResult> {
  const requests: Buffer[] = [];
  for (let start = 0; start < events.length; start += batchSize) {
    const [path, body] =
      batchSize === 1
        ? ['/events', events[start]]
        : ['/events/batch', events.slice(start, start + batchSize)];
    requests.push(httpRequest(url, 'POST', path, JSON.stringify(body)));
  }

  const before = await storedEvents(url);
  await runLoad(url, requests.splice(0, requests.length * WARM_UP_SHARE), connections);
  const result = await runLoad(url, requests, connections);
  const stored = (await storedEvents(url)) - before;
  if (stored !== events.length) throw new Error(`Sent ${events.length} events, but ${stored} were stored`);
  return { ...result, perSecond: result.perSecond * batchSize };
}
