import type { Histogram } from 'prom-client';

const BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

const GAUGES = {
  calls_in_flight: { help: 'Calls that a service is working on', labelNames: ['service'] },
  calls_waiting: { help: 'Calls sent to a service and not yet answered', labelNames: ['callee'] },
  database_waiting: { help: 'Queries waiting for a connection', labelNames: [] },
  follower_lag_entries: {
    help: 'Feed entries heard of and not yet applied',
    labelNames: ['follower', 'feed'],
  },
  follower_lag_seconds: {
    help: 'Time since a follower last reached the head',
    labelNames: ['follower', 'feed'],
  },
  request_body_bytes: { help: 'Bytes of large request bodies in flight', labelNames: [] },
  unsent_bytes: { help: 'Bytes of replies that slow readers have yet to take', labelNames: [] },
  stream_readers: { help: 'Open event streams', labelNames: [] },
  webhook_queue_depth: { help: 'Deliveries that are still owed, over all replicas', labelNames: [] },
};

interface Reading {
  name: keyof typeof GAUGES;
  labels: Record<string, string>;
  read(): number | Promise<number>;
}

const readings: Reading[] = [];

/** Offers a figure, which is read only when metrics are scraped. Of those with the same labels, the greatest shows. */
export function gauge(name: Reading['name'], labels: Reading['labels'], read: Reading['read']): void {
  readings.push({ name, labels, read });
}

/** Undefined while metrics are off, so that nothing reads a clock. */
export let timings:
  | { requests: Histogram<'method' | 'route' | 'status'>; calls: Histogram<'service' | 'method' | 'status'> }
  | undefined;

/** Starts measuring, and returns how to render the metrics as Prometheus text. */
export async function startMetrics(): Promise<() => Promise<string>> {
  const { collectDefaultMetrics, Gauge, Histogram, register } = await import('prom-client');
  collectDefaultMetrics();
  const histogram = <Label extends string>(name: string, help: string, labelNames: Label[]) =>
    new Histogram({ name: `guildhall_${name}`, help, labelNames, buckets: BUCKETS_SECONDS });
  timings = {
    requests: histogram('request_seconds', 'HTTP requests', ['method', 'route', 'status']),
    calls: histogram('call_seconds', 'Calls that a service answered', ['service', 'method', 'status']),
  };

  for (const [name, description] of Object.entries(GAUGES)) {
    new Gauge<string>({
      ...description,
      name: `guildhall_${name}`,
      async collect() {
        const values = await readAll(name);
        this.remove({});
        for (const { labels, value } of values.sort((a, b) => a.value - b.value)) this.set(labels, value);
      },
    });
  }
  return () => register.metrics();
}

/** A figure that cannot be read is NaN, so that the rest are still served during an outage. */
function readAll(gaugeName: string) {
  return Promise.all(
    readings
      .filter(({ name }) => name === gaugeName)
      .map(async ({ labels, read }) => ({ labels, value: await Promise.resolve(read()).catch(() => NaN) })),
  );
}
