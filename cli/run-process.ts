import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Lifetime } from '#lib/runtime/lifetime';
import { log, startLogging } from '#lib/runtime/log';
import { serveOps } from '#lib/runtime/ops-server';
import type { Settings } from '#lib/runtime/settings';
import { startTracing } from '#lib/runtime/telemetry';

const STOP_LIMIT_MS = 25_000;
/** On a machine with much memory, V8 lets garbage grow to three times what is live. */
const HEAP_GROWTH = '--heap-growing-percent=100';

/** Starts a long-running process, with logs, traces and probes, and stops it in good order on SIGINT or SIGTERM. */
export async function runProcess(
  name: string,
  settings: Settings,
  start: (lifetime: Lifetime) => Promise<void>,
): Promise<void> {
  setFlagsFromString(HEAP_GROWTH);
  const lifetime = new Lifetime();
  // A terminal and npm both pass on Ctrl-C, so later signals are not taken to mean "stop harder".
  const signalled = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  let isReady = false;
  try {
    await startLogging(name, settings);
    if (settings.OTEL_EXPORTER_OTLP_ENDPOINT) lifetime.onStop(await startTracing(name));
    const { HOST: host, OPS_PORT: port } = settings;
    if (port !== undefined) await serveOps({ host, port }, () => isReady, lifetime);
    await start(lifetime);
    isReady = true;
    await signalled;
    isReady = false;
    log.info('stopping');
    // It goes on serving until load balancers have noticed.
    await sleep(settings.STOP_DELAY_MS);
  } finally {
    setTimeout(() => {
      log.error(`still not stopped after ${STOP_LIMIT_MS / 1000} s`);
      process.exit(1);
    }, STOP_LIMIT_MS).unref();
    await lifetime.stop();
  }
}
