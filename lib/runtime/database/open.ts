import type { Lifetime } from '../lifetime.js';
import { messageOf, SetupError } from '../refusal.js';
import type { Settings } from '../settings.js';
import { Database } from './database.js';

const POOL_SIZE = 8;

/** Postgres if DATABASE_URL is set, otherwise PGlite in DATA_DIR. */
export async function openDatabase(
  { DATABASE_URL, DATA_DIR }: Settings,
  lifetime: Lifetime,
): Promise<Database> {
  if (DATABASE_URL === undefined) return (await import('./embedded.js')).openEmbedded(DATA_DIR, lifetime);

  const db = new Database({ connectionString: DATABASE_URL, max: POOL_SIZE, keepAlive: true });
  lifetime.onStop(() => db.close());
  await db.query('SELECT 1').catch((error: Error) => {
    throw new SetupError(
      `The Postgres at DATABASE_URL cannot be reached: ${messageOf(error.cause ?? error)}`,
    );
  });
  return db;
}
