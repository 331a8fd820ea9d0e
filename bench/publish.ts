import type { Stats } from '#lib/api/network';
import type { SignedEvent } from '#lib/protocol/event';
import { httpRequest, runLoad } from './load.js';
import { CONNECTIONS, type Options, onEachHall, onPeer, type Target } from './run.js';
import { mixedEvents } from './workload.js';

const EVENTS = 80_000;
/** The reference relay would take minutes over them all, and its reads would then meet a larger log than ours. */
const PEER_SHARE = 0.05;
const WARM_UP_SHARE = 0.25;

export function publishRequests(url: string, events: SignedEvent[], batchSize: number): Buffer[] {
  if (batchSize === 1)
    return events.map((event) => httpRequest(url, 'POST', '/events', JSON.stringify(event)));
  return Array.from({ length: Math.ceil(events.length / batchSize) }, (_, index) =>
    httpRequest(
      url,
      'POST',
      '/events/batch',
      JSON.stringify(events.slice(index * batchSize, (index + 1) * batchSize)),
    ),
  );
}

/** Fails unless the log grew by exactly the events sent. */
export async function timePublishing(
  target: Target,
  work: string,
  events: SignedEvent[],
  connections: number,
  batchSize: number,
): Promise<void> {
  const count = async () => (await target.call<Stats>('GET', '/stats')).total_events;
  const requests = publishRequests(target.url, events, batchSize);
  const before = await count();
  await runLoad(target.url, requests.splice(0, requests.length * WARM_UP_SHARE), connections);
  const result = await runLoad(target.url, requests, connections);
  const stored = (await count()) - before;
  if (stored !== events.length) throw new Error(`Sent ${events.length} events, but ${stored} were stored`);
  target.report(work, { ...result, perSecond: result.perSecond * batchSize });
}

export async function benchPublishing(options: Options): Promise<void> {
  const [singles = [], batched = []] = ['singles', 'batches'].map((name) =>
    mixedEvents(`${options.seed} ${name}`, EVENTS * options.scale),
  );
  const timeSingles = (target: Target, events: SignedEvent[]) =>
    timePublishing(target, 'publish, one a request', events, CONNECTIONS, 1);
  await onPeer(options, 'relay', (target) =>
    timeSingles(target, singles.slice(0, singles.length * PEER_SHARE)),
  );
  await onEachHall(options, ['embedded', 'one-process', 'cluster'], async (target) => {
    await timeSingles(target, singles);
    await timePublishing(target, 'publish, batches of 100', batched, 8, 100);
  });
}
