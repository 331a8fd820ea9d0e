import { once } from 'node:events';
import { chmodSync, closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { tryLock } from 'fs-native-extensions';
import type { Lifetime } from '../lifetime.js';
import { messageOf, SetupError } from '../refusal.js';
import { Database, only } from './database.js';

const UPKEEP_INTERVAL_MS = 10_000;
const CHECKPOINT_AFTER_BYTES = 64 * 1024 * 1024;

/** Runs PGlite in a worker thread, and speaks to it with the same driver as to any Postgres. */
export async function openEmbedded(dataDir: string, lifetime: Lifetime): Promise<Database> {
  lock(dataDir, lifetime);
  const directory = join(dataDir, 'postgres');
  async function start(module: string): Promise<Worker> {
    const started = new Worker(new URL(module, import.meta.url), { workerData: directory });
    await once(started, 'message').catch((error: unknown) => {
      throw new SetupError(`The embedded database in ${dataDir} cannot be opened: ${messageOf(error)}`);
    });
    return started;
  }
  if (!existsSync(directory)) await (await start('./embedded-create.js')).terminate();
  // It holds webhook keys, and a copy or a restored backup may have lost its mode.
  chmodSync(directory, 0o700);
  const worker = await start('./embedded-worker.js');
  const onExit = () => die(dataDir, 'its thread ended');
  worker.on('error', (error) => die(dataDir, messageOf(error))).on('exit', onExit);
  lifetime.onStop(async () => {
    worker.postMessage('close');
    await once(worker, 'message');
    worker.off('exit', onExit);
    await worker.terminate();
  });

  const db = new Database({
    stream: () => new WorkerSocket(worker),
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    max: 1,
    idleTimeoutMillis: 0,
  });
  lifetime.onStop(() => db.close());
  lifetime.every(UPKEEP_INTERVAL_MS, 'database upkeep', () => keepUp(db));
  return db;
}

/** The engine cannot be restarted in place, and every query would wait for it for ever. */
function die(dataDir: string, cause: string): never {
  console.error(
    `The embedded database in ${dataDir} has failed: ${cause}. ` +
      'Check the disk and its free space, then start Guildhall again. It recovers from its write-ahead log.',
  );
  process.exit(1);
}

// fs-native-extensions is held at 1.5: 1.6 crashes Node 20 on load.
/** PGlite does not lock its folder. The operating system drops this lock if the process dies. */
function lock(dataDir: string, lifetime: Lifetime): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const fd = openSync(join(dataDir, 'lock'), 'a+', 0o600);
  lifetime.onStop(() => closeSync(fd));
  if (!tryLock(fd)) {
    throw new SetupError(
      `DATA_DIR ${dataDir} is in use by another Guildhall. Stop that one, or choose another.`,
    );
  }
}

/** PGlite has no background processes, so nothing else would vacuum, analyse or recycle the write-ahead log. */
async function keepUp(db: Database): Promise<void> {
  const tables = await db.query<{ name: string; is_bloated: boolean }>(`
    SELECT relid::regclass::text AS name, n_dead_tup > 1000 + n_live_tup / 5 AS is_bloated FROM pg_stat_user_tables
    WHERE n_dead_tup > 1000 + n_live_tup / 5 OR n_mod_since_analyze > 1000 + n_live_tup / 2`);
  for (const { name, is_bloated } of tables)
    await db.command(`${is_bloated ? 'VACUUM' : ''} ANALYZE ${name}`);

  const { bytes } = only(
    await db.query<{ bytes: number }>(
      'SELECT pg_current_wal_lsn() - redo_lsn AS bytes FROM pg_control_checkpoint()',
    ),
  );
  if (bytes > CHECKPOINT_AFTER_BYTES) await db.command('CHECKPOINT');
}

/** As much of a socket as the driver uses. It writes whole protocol messages, which is what PGlite takes. */
class WorkerSocket extends Duplex {
  readonly #worker: Worker;
  readonly #receive = (chunks: Uint8Array[]) => this.push(Buffer.concat(chunks));

  constructor(worker: Worker) {
    super();
    this.#worker = worker.on('message', this.#receive);
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    this.#worker.postMessage(bytes, [bytes.buffer]);
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#worker.off('message', this.#receive);
    done(error);
  }
}
