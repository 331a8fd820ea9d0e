import { pino } from 'pino';
import type { Settings } from './settings.js';
import { activeTraceId } from './telemetry.js';

/** The process's logger. Silent until `startLogging`, so that libraries and tests can import freely. */
export let log = pino({ level: 'silent' });

/** Errors of libraries carry what they were given: a failing row, a URL with its password, a whole client. */
const REDACTED = ['err.detail', 'err.where', 'err.input', 'err.client', 'err.headers', 'err.faults'];

export async function startLogging(name: string, { LOG_LEVEL, LOG_PRETTY }: Settings): Promise<void> {
  const options = { name, level: LOG_LEVEL, redact: REDACTED, mixin: () => ({ trace_id: activeTraceId() }) };
  if (LOG_PRETTY ?? process.stdout.isTTY) {
    const { build } = await import('pino-pretty');
    log = pino(options, build({ singleLine: true, ignore: 'pid,hostname', sync: true }));
  } else {
    log = pino(options);
  }
}
