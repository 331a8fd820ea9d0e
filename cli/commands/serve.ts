import { log } from '#lib/runtime/log';
import { SERVICE_NAMES } from '#lib/runtime/service';
import { readSettings } from '#lib/runtime/settings';
import { chooseName } from '../choose-name.js';
import { startOne, urlHost } from '../hall.js';
import { runProcess } from '../run-process.js';

export function serve(given: string): Promise<void> {
  const name = chooseName(given, ['gateway' as const, ...SERVICE_NAMES]);
  const settings = readSettings();
  return runProcess(name, settings, async (lifetime) => {
    const port = await startOne(name, settings, lifetime);
    // Launchers wait for this line, so it is printed at every LOG_LEVEL.
    log.child({}, { level: 'info' }).info(`${name} is listening at ${urlHost(settings.HOST)}:${port}`);
  });
}
