import { migrate } from '#lib/runtime/database/migrate';
import { openDatabase } from '#lib/runtime/database/open';
import { Lifetime } from '#lib/runtime/lifetime';
import { SetupError } from '#lib/runtime/refusal';
import { SERVICE_NAMES, schemaOf } from '#lib/runtime/service';
import { readSettings } from '#lib/runtime/settings';
import { chooseName } from '../choose-name.js';
import { loadService } from '../hall.js';

export async function rebuild(given: string): Promise<void> {
  const name = chooseName(given, SERVICE_NAMES);
  const service = await loadService(name);
  if (!service.rebuild)
    throw new SetupError(`The ${name} service holds original records, so it cannot be rebuilt.`);
  const lifetime = new Lifetime();
  try {
    const db = await openDatabase(readSettings(), lifetime);
    await migrate(db, schemaOf(name), service.migrations);
    await service.rebuild(db);
  } finally {
    await lifetime.stop();
  }
  console.log(`Cleared. The ${name} service reads its feeds again from the start.`);
}
