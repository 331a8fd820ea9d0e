// Publishing with tracing off, for one request in ten, and for all. Spans go to a listener that drops them.

import { withListener } from './listener.js';
import { timePublishing } from './publish.js';
import { CONNECTIONS, type Options, onEachHall } from './run.js';
import { mixedEvents } from './workload.js';

const EVENTS = 60_000;

export function benchTracing(options: Options): Promise<void> {
  const events = mixedEvents(`${options.seed} tracing`, EVENTS * options.scale);
  return withListener(
    () => '',
    async (url) => {
      const tracing = (share: number) => ({
        OTEL_EXPORTER_OTLP_ENDPOINT: url,
        OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
        OTEL_TRACES_SAMPLER_ARG: `${share}`,
      });
      const variants = {
        'no telemetry': {},
        metrics: { OPS_PORT: '0' },
        'a tenth traced': tracing(0.1),
        'all traced': tracing(1),
      };
      for (const [name, env] of Object.entries(variants)) {
        await onEachHall(
          options,
          ['one-process', 'cluster'],
          (target) => timePublishing(target, `publish, ${name}`, events, CONNECTIONS, 1),
          env,
        );
      }
    },
  );
}
