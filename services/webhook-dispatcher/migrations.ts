import { cursorsTable } from '#lib/runtime/feed/stored-sink';
import { LEASE_COLUMNS } from '#lib/runtime/leases';

const queue = `
  ${cursorsTable('webhook_dispatcher')}

  CREATE TABLE webhook_dispatcher.webhooks (
    id text COLLATE "C" PRIMARY KEY,
    name text NOT NULL,
    url text NOT NULL,
    events text[] NOT NULL,
    signing_key text NOT NULL,
    -- The head of each feed when the webhook was made, or null if it wants nothing from that feed.
    registry_after bigint,
    ledger_after bigint,
    created_at timestamptz NOT NULL DEFAULT now(),
    paused_at timestamptz,
    last_delivery_at timestamptz,
    last_status int,
    last_error text,
    delivery_count bigint NOT NULL DEFAULT 0,
    failure_count bigint NOT NULL DEFAULT 0
  );

  -- The queue and the log in one. The lane is the webhook's id, so a receiver holds up only its own deliveries.
  CREATE TABLE webhook_dispatcher.deliveries (
    id text COLLATE "C" PRIMARY KEY GENERATED ALWAYS AS (lane || ' ' || event_id) STORED,
    ${LEASE_COLUMNS},
    seq bigint GENERATED ALWAYS AS IDENTITY,
    event_id text NOT NULL,
    event text NOT NULL,
    body text NOT NULL,
    traceparent text,
    queued_at timestamptz NOT NULL DEFAULT now(),
    status text NOT NULL DEFAULT 'pending',
    -- Since it was last queued.
    failures int NOT NULL DEFAULT 0,
    attempt_count int NOT NULL DEFAULT 0,
    -- The latest attempts, newest first.
    attempts jsonb NOT NULL DEFAULT '[]'
  );
  CREATE INDEX ON webhook_dispatcher.deliveries (lane, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX ON webhook_dispatcher.deliveries (lane, seq);
  CREATE INDEX ON webhook_dispatcher.deliveries (lane, status, seq);
  CREATE INDEX ON webhook_dispatcher.deliveries (queued_at);

  -- Audit entries on their way to the registry.
  CREATE TABLE webhook_dispatcher.outbox (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    json text NOT NULL
  );
`;

export const migrations = [queue];
