import pg from 'pg';
import { SetupError } from '../refusal.js';
import { type Database, only } from './database.js';

// What CREATE … IF NOT EXISTS raises when another replica created the same thing first.
const ALREADY_CREATED = ['23505', '42P06', '42P07', '42710'];

/** Applies the migrations that `schema` lacks, in order and all or nothing. Replicas may do so at once. */
export async function migrate(db: Database, schema: string, migrations: readonly string[]): Promise<void> {
  const table = `${schema}.migrations`;
  await db
    .command(`CREATE SCHEMA IF NOT EXISTS ${schema};
      CREATE TABLE IF NOT EXISTS ${table} (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
    .catch((error: unknown) => {
      if (!(error instanceof pg.DatabaseError && ALREADY_CREATED.includes(error.code ?? ''))) throw error;
    });

  await db.transaction(async (tx) => {
    await tx.script(`LOCK TABLE ${table} IN EXCLUSIVE MODE`);
    const { version } = only(await tx.query<{ version: number }>(`SELECT count(*) AS version FROM ${table}`));
    if (version > migrations.length) {
      throw new SetupError(
        `The ${schema} schema is at version ${version}, but this Guildhall knows only ${migrations.length}. Upgrade it.`,
      );
    }
    for (const [index, sql] of migrations.slice(version).entries()) {
      await tx.script(sql);
      await tx.query(`INSERT INTO ${table} (version) VALUES ($1)`, [version + index + 1]);
    }
  });
}
