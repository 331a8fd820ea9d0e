import { z } from 'zod';
import { State, TASK_NEWS, type Task, type TaskPage } from '#lib/api/a2a';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { only } from '#lib/runtime/database/database';
import { Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { readCursor } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { ListTasksRequest } from '#proto/connect/v1/connect';
import type { Dialogue } from './dialogue/state.js';

const MAX_TASKS_PER_OWNER = 512;
const MAX_ANONYMOUS_TASKS = 20_000;
/** Longer than a model and the registry may take together. */
const LEASE_MS = 60_000;

const TaskId = z.uuid();
const Cursor = z.tuple([z.int(), TaskId]);

export interface Conversation {
  task: Task;
  dialogue: Dialogue;
}

interface Row {
  json: string;
  dialogue: string;
}

const conversationOf = (row: Row): Conversation => ({
  task: JSON.parse(row.json),
  dialogue: JSON.parse(row.dialogue),
});

const anonymousOwner = ({ address }: Call): string => `address ${address}`;

function ownerOf(call: Call): string {
  if (!call.principal) return anonymousOwner(call);
  const { userId, tokenId } = call.principal;
  return userId ? `user ${userId}` : `token ${tokenId}`;
}

const notFound = () => new Refusal(404, 'task not found; it may have expired, or belong to another caller');

// An anonymous task's id is random and known only to its caller, so holding the id is enough.
const VISIBLE = 'id = $1 AND agent = $2 AND (owner = $3 OR is_anonymous) AND updated_at > $4';

/** Conversations, each bound to the user, token or address that holds it. */
export class TaskStore {
  constructor(readonly runtime: ServiceRuntime<never>) {}

  async get(agent: string, id: string, call: Call): Promise<Conversation> {
    const sql = `SELECT json, dialogue FROM connect_agent.tasks WHERE ${VISIBLE}`;
    const [row] = await this.runtime.db.query<Row>(sql, this.#visible(agent, id, call));
    if (!row) throw notFound();
    return conversationOf(row);
  }

  /** The caller's latest conversation in a context, or else the one from their address that is waiting for a token. */
  async latestIn(agent: string, contextId: string, call: Call): Promise<Conversation | undefined> {
    const latestOf = async (owner: string) => {
      const [row] = await this.runtime.db.query<Row>(
        `SELECT json, dialogue FROM connect_agent.tasks
         WHERE agent = $1 AND owner = $2 AND context = $3 AND updated_at > $4 ORDER BY updated_at DESC LIMIT 1`,
        [agent, owner, JSON.stringify(contextId), this.#expiredAt()],
      );
      return row && conversationOf(row);
    };
    const own = await latestOf(ownerOf(call));
    if (own || !call.principal) return own;
    const anonymous = await latestOf(anonymousOwner(call));
    return anonymous?.task.status.state === State.authRequired ? anonymous : undefined;
  }

  async add(agent: string, { task, dialogue }: Conversation, call: Call): Promise<void> {
    const owner = ownerOf(call);
    await this.runtime.db.commit([
      {
        sql: `INSERT INTO connect_agent.tasks (agent, owner, is_anonymous, id, context, state, updated_at, json, dialogue)
              VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
        params: [
          agent,
          owner,
          !call.principal,
          task.id,
          JSON.stringify(task.contextId),
          ...contentOf(task, dialogue),
        ],
      },
      {
        sql: `DELETE FROM connect_agent.tasks WHERE id = ANY (ARRAY(
                SELECT id FROM connect_agent.tasks WHERE agent = $1 AND owner = $2
                ORDER BY updated_at DESC, id DESC OFFSET ${MAX_TASKS_PER_OWNER}))`,
        params: [agent, owner],
      },
    ]);
  }

  /** Changes a conversation under a lease, so that two confirmations at once cannot create two agents. */
  async change(
    agent: string,
    id: string,
    call: Call,
    work: (before: Conversation) => Promise<Conversation>,
  ): Promise<Conversation> {
    const { db, bus } = this.runtime;
    const lease = Date.now() + LEASE_MS;
    const [row] = await db.query<Row>(
      `UPDATE connect_agent.tasks SET busy_until = $5
       WHERE ${VISIBLE} AND busy_until < $5::bigint - ${LEASE_MS} RETURNING json, dialogue`,
      [...this.#visible(agent, id, call), lease],
    );
    if (!row) {
      await this.get(agent, id, call);
      throw new Refusal(429, 'the last message of this conversation is still being answered', {
        retryAfterSeconds: 1,
      });
    }

    const after = await work(conversationOf(row)).catch(async (error: unknown) => {
      await db.query('UPDATE connect_agent.tasks SET busy_until = 0 WHERE id = $1 AND busy_until = $2', [
        id,
        lease,
      ]);
      throw error;
    });
    await db.query(
      `UPDATE connect_agent.tasks
       SET busy_until = 0, owner = $3, is_anonymous = $4, state = $5, updated_at = $6, json = $7, dialogue = $8
       WHERE id = $1 AND busy_until = $2`,
      [id, lease, ownerOf(call), !call.principal, ...contentOf(after.task, after.dialogue)],
    );
    bus.publish(TASK_NEWS, Buffer.from(id));
    return after;
  }

  /** Most recently changed first. Many callers can share an address, so an anonymous one is shown none. */
  async list(request: ListTasksRequest, call: Call): Promise<TaskPage> {
    const { agent, contextId, state, changedSince = 0, limit } = request;
    const [at, id] = readCursor(request.cursor, Cursor) ?? [Number.MAX_SAFE_INTEGER, ''];
    if (!call.principal) return { tasks: [], nextPageToken: '', totalSize: 0 };

    const params = new Params();
    const filters = Object.entries({
      agent,
      owner: ownerOf(call),
      state,
      context: contextId && JSON.stringify(contextId),
    })
      .filter(([, value]) => value !== undefined)
      .map(([column, value]) => `${column} = ${params.add(value, 'text')}`);
    const since = params.add(Math.max(changedSince, this.#expiredAt() + 1), 'bigint');
    const matching = `FROM connect_agent.tasks WHERE ${filters.join(' AND ')} AND updated_at >= ${since}`;
    const counting = this.runtime.db.query<{ count: number }>(`SELECT count(*) ${matching}`, [
      ...params.values,
    ]);
    const order = 'updated_at DESC, id DESC';
    const page = `SELECT updated_at, id, json ${matching}
      AND (updated_at, id) < (${params.add(at, 'bigint')}, ${params.add(id, 'text')})
      ORDER BY ${order} LIMIT ${params.add(limit + 1, 'int')}`;

    type Listed = { updated_at: number; id: string; json: string };
    const [counted, fetched] = await Promise.all([
      counting,
      this.runtime.db.query<Measured<Listed>>(
        withinBytes(page, 'updated_at, id', order, MAX_MESSAGE_BYTES),
        params.values,
      ),
    ]);
    const { rows, nextCursor = '' } = jsonPage<Listed>(fetched, limit, (row) => [row.updated_at, row.id]);
    return {
      tasks: rows.map(({ json }) => JSON.parse(json)),
      nextPageToken: nextCursor,
      totalSize: only(counted).count,
    };
  }

  async prune(): Promise<void> {
    const { db } = this.runtime;
    await db.query('DELETE FROM connect_agent.tasks WHERE updated_at <= $1', [this.#expiredAt()]);
    await db.query(
      `DELETE FROM connect_agent.tasks WHERE is_anonymous AND updated_at <= (
         SELECT updated_at FROM connect_agent.tasks WHERE is_anonymous
         ORDER BY updated_at DESC OFFSET ${MAX_ANONYMOUS_TASKS} LIMIT 1)`,
    );
  }

  #expiredAt(): number {
    return Date.now() - this.runtime.settings.CONVERSATION_TTL_SECONDS * 1000;
  }

  #visible(agent: string, id: string, call: Call): unknown[] {
    if (!TaskId.safeParse(id).success) throw notFound();
    return [id, agent, ownerOf(call), this.#expiredAt()];
  }
}

const contentOf = (task: Task, dialogue: Dialogue): unknown[] => [
  task.status.state,
  Date.parse(task.status.timestamp ?? ''),
  JSON.stringify(task),
  JSON.stringify(dialogue),
];
