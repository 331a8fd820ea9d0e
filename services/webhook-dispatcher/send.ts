import { storedTime } from '#lib/api/registry-feed';
import type { Attempt, DeliveryStatus } from '#lib/api/webhooks';
import { unixNow } from '#lib/protocol/event';
import { only, type Transaction } from '#lib/runtime/database/database';
import { type Claim, Leases, later } from '#lib/runtime/leases';
import { gauge } from '#lib/runtime/metrics';
import { Outbound } from '#lib/runtime/outbound/client';
import { messageOf } from '#lib/runtime/refusal';
import type { ServiceRuntime } from '#lib/runtime/service';
import { activeTraceparent, SpanKind, traced } from '#lib/runtime/telemetry';
import { MAX_ATTEMPTS, retryDelayMs } from './retry.js';
import { signatureOf } from './signing.js';

const TIMEOUT_MS = 5000;
const SENDS_PER_WEBHOOK = 16;
/** A reply is read only so that its connection can be used again. */
const MAX_REPLY_BYTES = 16 * 1024;

interface Job extends Claim {
  url: string;
  signing_key: string;
  seq: number;
  body: string;
  traceparent: string | null;
  failures: number;
  attempt_count: number;
  attempts: Attempt[];
}

interface Result {
  webhookId: string;
  attempt: Attempt;
  row: Pick<Job, 'failures' | 'attempt_count' | 'attempts'> & { due_at: Date | null; status: DeliveryStatus };
}

/** Works through the queue, and returns how to wake it. A clean stop waits for attempts, so it repeats none. */
export function startSending(runtime: ServiceRuntime<never>): () => void {
  const outbound = new Outbound(runtime);
  const leases = new Leases<Job, Result>(
    {
      table: 'webhook_dispatcher.deliveries',
      lanes: 'SELECT id AS lane, url, signing_key FROM webhook_dispatcher.webhooks WHERE paused_at IS NULL',
      laneWidth: SENDS_PER_WEBHOOK,
      run: (job) =>
        traced(
          'webhook.send',
          { kind: SpanKind.CLIENT, traceparent: job.traceparent ?? undefined },
          async () => resultOf(job, await send(outbound, job)),
        ),
      record: countAttempts,
    },
    runtime,
  );
  gauge('webhook_queue_depth', {}, async () => {
    const sql = 'SELECT count(*) AS owed FROM webhook_dispatcher.deliveries WHERE due_at IS NOT NULL';
    return only(await runtime.db.query<{ owed: number }>(sql)).owed;
  });
  return () => leases.wake();
}

async function send(outbound: Outbound, job: Job): Promise<Attempt> {
  const { url, body } = job;
  const traceparent = activeTraceparent();
  const startedAt = performance.now();
  const answer = await outbound
    .request(url, {
      method: 'POST',
      body,
      headers: {
        'Content-Type': 'application/json',
        'User-Agent': 'agennect-open-webhook/0.1',
        'X-Agennect-Signature': signatureOf(job.signing_key, body, unixNow()),
        'X-Guildhall-Attempt': job.attempt_count + 1,
        'X-Guildhall-Seq': job.seq,
        ...(traceparent && { traceparent }),
      },
      // Only an admin can have typed it.
      grants: [new URL(url).origin],
      timeoutMs: TIMEOUT_MS,
      maxBytes: MAX_REPLY_BYTES,
      truncate: true,
    })
    .then(
      ({ status }) => ({ status, error: status >= 200 && status < 300 ? null : `HTTP ${status}` }),
      (error: unknown) => ({ status: 0, error: messageOf(error) }),
    );
  const latency_ms = Math.round(performance.now() - startedAt);
  return { at: storedTime(job.claimed_at.getTime()), ...answer, latency_ms };
}

function resultOf(job: Job, attempt: Attempt): Result {
  const isDelivered = attempt.error === null;
  const failures = isDelivered ? 0 : job.failures + 1;
  const delayMs = isDelivered ? undefined : retryDelayMs(failures);
  const due_at = delayMs === undefined ? null : later(job.claimed_at, attempt.latency_ms + delayMs);
  return {
    webhookId: job.lane,
    attempt,
    row: {
      due_at,
      status: isDelivered ? 'delivered' : due_at ? 'pending' : 'failed',
      failures,
      attempt_count: job.attempt_count + 1,
      attempts: [attempt, ...job.attempts].slice(0, MAX_ATTEMPTS),
    },
  };
}

async function countAttempts(tx: Transaction, results: Result[]): Promise<void> {
  // Sorted, so that replicas lock webhooks in one order.
  const ids = [...new Set(results.map(({ webhookId }) => webhookId))].sort();
  await Promise.all(
    ids.map((id) => {
      const attempts = results.filter(({ webhookId }) => webhookId === id).map(({ attempt }) => attempt);
      const last = attempts.at(-1);
      return tx.query(
        `UPDATE webhook_dispatcher.webhooks SET last_delivery_at = now(), last_status = $2, last_error = $3,
           delivery_count = delivery_count + $4, failure_count = failure_count + $5
         WHERE id = $1`,
        [
          id,
          last?.status,
          last?.error,
          attempts.length,
          attempts.filter(({ error }) => error !== null).length,
        ],
      );
    }),
  );
}
