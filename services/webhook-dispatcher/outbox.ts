import { randomUUID } from 'node:crypto';
import type { WEBHOOK_ACTIONS } from '#lib/api/webhooks';
import type { Database, Transaction } from '#lib/runtime/database/database';
import { orStale } from '#lib/runtime/feed/stale';
import { shared } from '#lib/runtime/merge';
import { type Call, ownCall } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { AuditRecord } from '#proto/registry/v1/registry';

const RETRY_MS = 5000;
const SENT_AT_ONCE = 200;

type Audit = (
  action: (typeof WEBHOOK_ACTIONS)[number],
  webhookId: string,
  fields?: { before?: object; after?: object },
) => Promise<unknown>;

/** The audit log is the registry's. Entries wait here, committed with their change, until it has them. */
export class Outbox {
  readonly #db: Database;
  readonly flush: () => Promise<void>;

  constructor({ db, services, lifetime }: ServiceRuntime<'registry'>) {
    this.#db = db;
    this.flush = shared(async () => {
      for (;;) {
        const rows = await db.query<{ seq: number; json: string }>(
          `SELECT seq, json FROM webhook_dispatcher.outbox ORDER BY seq LIMIT ${SENT_AT_ONCE}`,
        );
        if (rows.length === 0) return;
        await services.registry.recordAudit({ records: rows.map(({ json }) => JSON.parse(json)) }, ownCall());
        await db.query('DELETE FROM webhook_dispatcher.outbox WHERE seq = ANY ($1)', [
          rows.map(({ seq }) => seq),
        ]);
      }
    });
    lifetime.every(RETRY_MS, 'sending audit entries', this.flush);
  }

  /** Runs a transaction that audits what it changes, and waits until the audit log shows it. */
  async transaction<T>(call: Call, work: (tx: Transaction, audit: Audit) => Promise<T>): Promise<T> {
    const result = await this.#db.transaction((tx) =>
      work(tx, (action, targetId, { before, after } = {}) => {
        const record: AuditRecord = {
          id: randomUUID(),
          action,
          targetType: 'webhook',
          targetId,
          actorTokenId: call.principal?.tokenId,
          actorName: call.principal?.email ?? call.principal?.tokenName,
          ip: call.address,
          before: JSON.stringify(before),
          after: JSON.stringify(after),
          createdAtMs: Date.now(),
        };
        return tx.query('INSERT INTO webhook_dispatcher.outbox (json) VALUES ($1)', [JSON.stringify(record)]);
      }),
    );
    await orStale(this.flush(), call);
    return result;
  }
}
