import { SECRET_NAMES } from '#lib/runtime/secrets';
import { startAll, urlHost } from '../hall.js';
import { runProcess } from '../run-process.js';
import { ensureSecrets } from './init.js';

export function up(): Promise<void> {
  const settings = ensureSecrets(SECRET_NAMES.filter((name) => name !== 'CLUSTER_SECRET'));
  return runProcess('guildhall', settings, async (lifetime) => {
    const port = await startAll(settings, lifetime);
    const store = settings.DATABASE_URL ? 'on Postgres' : `with its data in ${settings.DATA_DIR}`;
    console.log(`Guildhall is running at http://${urlHost(settings.HOST)}:${port} ${store}`);
  });
}
