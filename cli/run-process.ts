import { Lifetime } from '#lib/runtime/lifetime';
import { log, startLogging } from '#lib/runtime/log';
import type { Settings } from '#lib/runtime/settings';
import { startTracing } from '#lib/runtime/telemetry';

const STOP_LIMIT_MS = 25_000;

/** Starts a long-running process, with logs and traces, and stops it in good order on SIGINT or SIGTERM. */
export async function runProcess(
  name: string,
  settings: Settings,
  start: (lifetime: Lifetime) => Promise<void>,
): Promise<void> {
  const lifetime = new Lifetime();
  // A terminal and npm both pass on Ctrl-C, so later signals are not taken to mean "stop harder".
  const signalled = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  try {
    await startLogging(name, settings);
    if (settings.OTEL_EXPORTER_OTLP_ENDPOINT) lifetime.onStop(await startTracing(name));
    await start(lifetime);
    await signalled;
    log.info('stopping');
  } finally {
    setTimeout(() => {
      log.error(`still not stopped after ${STOP_LIMIT_MS / 1000} s`);
      process.exit(1);
    }, STOP_LIMIT_MS).unref();
    await lifetime.stop();
  }
}
