import pg from 'pg';
import { log } from '../log.js';
import { gauge } from '../metrics.js';
import { unavailable } from '../refusal.js';
import { SpanKind, tracedWithin } from '../telemetry.js';

export interface Statement {
  sql: string;
  params?: unknown[];
}

export interface Queries {
  /** Each distinct `sql` is prepared once and kept, so values belong in `params`, never in the text. */
  query<Row = never>(sql: string, params?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Queries {
  /** Runs several statements that take no parameters. */
  script(sql: string): Promise<void>;
  afterCommit(action: () => void): void;
}

// Every read is meant to be an index lookup. Saying so keeps a plan that was prepared on an empty
// table, or without statistics, from scanning that table once it has grown. A plan never sees its
// parameters, so leave an unused filter out of the SQL (see Params) and do not write `$1 IS NULL OR`.
const SESSION = `SET enable_seqscan = off; SET enable_bitmapscan = off; SET plan_cache_mode = force_generic_plan;
  SET jit = off; SET timezone = 'UTC'; SET idle_in_transaction_session_timeout = '30s'`;

// Our bigints are sequence numbers, times and credits, which all stay below 2^53.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

const statements = new Map<string, { name: string; summary: string }>();

/** One pool, on Postgres or on PGlite. Services cannot tell which. */
export class Database implements Queries {
  readonly #pool: pg.Pool;

  constructor(config: pg.PoolConfig) {
    this.#pool = new pg.Pool({
      ...config,
      types,
      pipeline: true,
      connectionTimeoutMillis: 10_000,
      onConnect: (client) => {
        // A lost connection fails its queries; without a listener it would also end the process.
        client.on('error', (err) => log.debug({ err }, 'database connection lost'));
        return client.query(SESSION);
      },
    });
    this.#pool.on('error', () => {});
    gauge('database_waiting', {}, () => this.#pool.waitingCount);
  }

  query<Row = never>(sql: string, params?: unknown[]): Promise<Row[]> {
    return this.#withClient((client) => run<Row>(client, { sql, params }));
  }

  /** Runs one statement that cannot be prepared or be in a transaction, such as VACUUM. */
  async command(sql: string): Promise<void> {
    await this.#withClient((client) => client.query(sql).catch(rethrow));
  }

  /** Commits the statements together in one round trip, each with a fresh snapshot, and gives each one's rows. */
  commit<Row = never>(statements: Statement[]): Promise<Row[][]> {
    return this.#withClient(async (client) => {
      const { stream } = client.connection;
      stream.cork();
      // After a failure the rest are refused, and COMMIT rolls back.
      const sent = [{ sql: 'BEGIN' }, ...statements, { sql: 'COMMIT' }].map((statement) =>
        run<Row>(client, statement),
      );
      stream.uncork();
      await Promise.allSettled(sent);
      return (await Promise.all(sent)).slice(1, -1);
    });
  }

  /**
   * Runs `work` in a transaction. Embedded mode has one connection, so `work` may wait for its own
   * queries only. If it waits for anything else, in any mode, it is rolled back and this throws.
   */
  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const actions: (() => void)[] = [];
    const result = await this.#withClient(async (client) => {
      // Pipelined with the first query, which fails too if this does.
      const begun = client.query('BEGIN').catch(() => {});
      try {
        const value = await runWatched(client, work, actions);
        await begun;
        const { command } = await client.query('COMMIT').catch(rethrow);
        if (command !== 'COMMIT') throw new Error('A query failed, so its transaction was rolled back');
        return value;
      } catch (error) {
        await client.query('ROLLBACK').catch(() => {});
        throw error;
      }
    });
    for (const action of actions) action();
    return result;
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #withClient<T>(use: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect().catch((error: unknown) => {
      throw unavailable('the database is unavailable', error);
    });
    try {
      return await use(client);
    } finally {
      client.release();
    }
  }
}

function run<Row>(client: pg.PoolClient, { sql, params }: Statement): Promise<Row[]> {
  const statement = statements.get(sql) ?? { name: `s${statements.size}`, summary: summaryOf(sql) };
  statements.set(sql, statement);
  const { name, summary } = statement;
  return tracedWithin(summary, { kind: SpanKind.CLIENT, attributes: { 'db.query.text': sql } }, () =>
    client.query({ name, text: sql, values: params }).then((result) => result.rows, rethrow),
  );
}

/** Names a statement's span after the first table that it writes, or else reads. */
function summaryOf(sql: string): string {
  const written = /(INSERT|UPDATE|DELETE)(?: INTO| FROM)? (\w+\.\w+)/.exec(sql);
  const read = /FROM (\w+\.\w+)/.exec(sql);
  return `sql ${written ? `${written[1]} ${written[2]}` : read ? `SELECT ${read[1]}` : sql.trim().split(/\s/)[0]}`;
}

function rethrow(error: unknown): never {
  // SQLSTATE classes 08, 53 and 57: a lost connection, a lack of resources, a shutdown.
  const isOutage = !(error instanceof pg.DatabaseError) || /^(08|53|57)/.test(error.code ?? '');
  throw isOutage ? unavailable('the database is unavailable', error) : error;
}

function runWatched<T>(
  client: pg.PoolClient,
  work: (tx: Transaction) => Promise<T>,
  actions: (() => void)[],
) {
  return new Promise<T>((resolve, reject) => {
    let pending = 0;
    let isOpen = true;

    // `work` resumes in a microtask, so by the end of the turn it has finished or sent another query.
    const watch = () =>
      setImmediate(() => {
        if (!isOpen || pending > 0) return;
        isOpen = false;
        reject(new Error('A transaction waited for something other than its own queries'));
      });

    async function track<R>(send: () => Promise<R>): Promise<R> {
      if (!isOpen) throw new Error('This transaction has ended');
      pending++;
      try {
        return await send();
      } finally {
        pending--;
        watch();
      }
    }

    watch();
    work({
      query: (sql, params) => track(() => run(client, { sql, params })),
      script: async (sql) => void (await track(() => client.query(sql).catch(rethrow))),
      afterCommit: (action) => void actions.push(action),
    })
      .finally(() => {
        isOpen = false;
      })
      .then(resolve, reject);
  });
}

/** The row of a query that always has exactly one. */
export function only<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error('A query that should give one row gave none');
  return row;
}
