import { cursorsTable } from '#lib/runtime/feed/stored-sink';
import { feedTables } from '#lib/runtime/feed/table-feed';

const books = `
  ${cursorsTable('ledger')}
  ${feedTables('ledger')}

  CREATE DOMAIN ledger.id AS text COLLATE "C";

  -- The state is the fold's Task as JSON. The other columns repeat the parts of it that are searched.
  CREATE TABLE ledger.tasks (
    id ledger.id PRIMARY KEY,
    seq bigint NOT NULL UNIQUE,
    status text NOT NULL,
    capability_hash ledger.id,
    requester ledger.id NOT NULL,
    provider ledger.id,
    due_at bigint,
    state text NOT NULL
  );
  CREATE INDEX ON ledger.tasks (status, seq);
  CREATE INDEX ON ledger.tasks (capability_hash, seq);
  CREATE INDEX ON ledger.tasks (capability_hash, status, seq);
  CREATE INDEX ON ledger.tasks (requester, seq);
  CREATE INDEX ON ledger.tasks (provider, seq) WHERE provider IS NOT NULL;
  CREATE INDEX ON ledger.tasks (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX ON ledger.tasks (provider, due_at, seq) WHERE status = 'completed';
  CREATE INDEX ON ledger.tasks (seq) WHERE due_at IS NOT NULL;
  CREATE INDEX ON ledger.tasks (capability_hash, seq) WHERE due_at IS NOT NULL;

  -- home/open-tasks.ts says what a key is.
  CREATE TABLE ledger.open_tasks (
    key ledger.id,
    created_at bigint,
    seq bigint,
    requester ledger.id NOT NULL,
    PRIMARY KEY (key, created_at, seq)
  );
  CREATE INDEX ON ledger.open_tasks (seq);

  -- The events that took effect.
  CREATE TABLE ledger.steps (
    task_id ledger.id NOT NULL,
    seq bigint NOT NULL,
    id ledger.id NOT NULL,
    kind int NOT NULL,
    created_at bigint NOT NULL,
    received_at bigint NOT NULL,
    json text NOT NULL,
    PRIMARY KEY (task_id, seq)
  );

  CREATE TABLE ledger.notes (note ledger.id PRIMARY KEY);
  CREATE TABLE ledger.verifiers (agent_id ledger.id PRIMARY KEY);

  CREATE TABLE ledger.accounts (
    agent_id ledger.id PRIMARY KEY,
    balance bigint NOT NULL,
    locked bigint NOT NULL CHECK (locked >= 0),
    verified_provider_tasks bigint NOT NULL CHECK (verified_provider_tasks >= 0)
  );

  CREATE INDEX ON ledger.accounts (balance) WHERE balance > 0;

  CREATE TABLE ledger.statuses (status text PRIMARY KEY, tasks bigint NOT NULL);
  CREATE TABLE ledger.hours (
    hour bigint PRIMARY KEY,
    requested bigint NOT NULL,
    settled bigint NOT NULL,
    volume bigint NOT NULL,
    fees bigint NOT NULL
  );

  -- The lines that share a seq sum to zero.
  CREATE TABLE ledger.journal (
    agent_id ledger.id NOT NULL,
    seq bigint NOT NULL,
    line int NOT NULL,
    received_at bigint NOT NULL,
    task_id ledger.id NOT NULL,
    role text NOT NULL,
    amount bigint NOT NULL,
    balance bigint NOT NULL,
    reversal boolean NOT NULL,
    PRIMARY KEY (agent_id, seq, line)
  );
  CREATE FUNCTION ledger.refuse_edit() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'the journal is append-only'; END $$;
  CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON ledger.journal EXECUTE FUNCTION ledger.refuse_edit();
`;

const trust = `
  -- Every vote, once for each target. A revocation can come before the vote that it names.
  CREATE TABLE ledger.votes (
    target ledger.id NOT NULL,
    voter ledger.id NOT NULL,
    seq bigint NOT NULL,
    event_id ledger.id NOT NULL,
    score float8 NOT NULL,
    created_at bigint NOT NULL,
    pow_bits int,
    PRIMARY KEY (target, voter, seq)
  );
  CREATE INDEX ON ledger.votes (event_id);
  CREATE TABLE ledger.revocations (event_id ledger.id, author ledger.id, PRIMARY KEY (event_id, author));

  -- Each voter's last unrevoked vote on each target, and the seq at which they last changed.
  CREATE TABLE ledger.current_votes (LIKE ledger.votes, PRIMARY KEY (target, voter));
  CREATE TABLE ledger.votes_version (seq bigint NOT NULL);
  INSERT INTO ledger.votes_version VALUES (0);

  CREATE INDEX ON ledger.accounts (verified_provider_tasks) WHERE verified_provider_tasks > 0;
`;

export const migrations = [books, trust];
