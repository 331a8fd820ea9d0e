import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { missingPrograms, scratchFolder, startPostgres } from '../../../deploy/local/stores.js';
import { copyEmptyDatabase } from '../../../e2e/support/empty-database.js';
import { Lifetime } from '../lifetime.js';
import { migrate } from './migrate.js';
import { openDatabase } from './open.js';
import { binaryArray } from './params.js';

for (const engine of ['PGlite', 'Postgres']) {
  describe(`the database on ${engine}`, { skip: engine === 'Postgres' && missingPrograms() }, () => {
    const lifetime = new Lifetime();
    const migrations = ['CREATE TABLE demo.numbers (n int PRIMARY KEY)'];
    const insert = (n) => ({ sql: 'INSERT INTO demo.numbers VALUES ($1)', params: [n] });
    const has = async (n) => (await db.query('SELECT FROM demo.numbers WHERE n = $1', [n])).length > 0;
    let db;

    before(async () => {
      const settings = { DATA_DIR: scratchFolder(lifetime), DATABASE_URL: undefined };
      if (engine === 'Postgres') settings.DATABASE_URL = (await startPostgres(lifetime)).url;
      else copyEmptyDatabase(settings.DATA_DIR);
      db = await openDatabase(settings, lifetime);
      await Promise.all(Array.from({ length: 6 }, () => migrate(db, 'demo', migrations)));
    });
    after(() => lifetime.stop());

    test('a migration runs once, a failed one leaves nothing, and a newer schema is refused', async () => {
      await assert.rejects(
        migrate(db, 'demo', [...migrations, 'INSERT INTO demo.numbers VALUES (1)', 'NOT SQL']),
        /syntax/,
      );
      assert.deepEqual(
        [await db.query('SELECT version FROM demo.migrations'), await has(1)],
        [[{ version: 1 }], false],
      );
      await assert.rejects(migrate(db, 'demo', []), /knows only 0/);
    });

    test('statements committed together fail together', async () => {
      await assert.rejects(db.commit([insert(2), insert(2), insert(3)]), /duplicate key/);
      assert.deepEqual([await has(2), await has(3)], [false, false]);
      await db.commit([insert(2), insert(3)]);
      assert.deepEqual([await has(2), await has(3)], [true, true]);
    });

    test('a transaction that waits for anything but its own queries is rolled back', async () => {
      for (const stray of [() => sleep(5), () => db.query('SELECT 1')]) {
        const attempt = db.transaction(async (tx) => {
          await tx.query(insert(4).sql, [4]);
          await stray();
        });
        await assert.rejects(attempt, /waited for something other/);
        assert.equal(await has(4), false);
      }
    });

    test('a transaction that swallows a failed query does not pass for committed', async () => {
      const attempt = db.transaction(async (tx) => {
        tx.afterCommit(() => assert.fail('nothing was committed'));
        await tx.query('SELECT 1 / 0').catch(() => {});
      });
      await assert.rejects(attempt, /rolled back/);
    });

    test('binary arrays arrive as they were', async () => {
      const texts = ['', 'NULL', '"{,}\\', '天🙂'];
      const params = [
        binaryArray('text', texts),
        binaryArray('bytea', ['00ff', '']),
        binaryArray('text', []),
      ];
      assert.deepEqual(
        await db.query('SELECT $1::text[] AS texts, $2::bytea[] AS bytes, $3::text[] AS none', params),
        [{ texts, bytes: [Buffer.of(0, 255), Buffer.of()], none: [] }],
      );
    });
  });
}
