import { cursorsTable } from '#lib/runtime/feed/stored-sink';

// Text that users chose is stored as bytes or inside JSON, because Postgres text cannot hold U+0000.

const log = `
  -- One row, written at first start. Its lock orders all writers.
  CREATE TABLE relay.head (
    seq bigint NOT NULL DEFAULT 0,
    clock bigint NOT NULL DEFAULT 0,
    agent_count bigint NOT NULL DEFAULT 0,
    registered_count bigint NOT NULL DEFAULT 0,
    off_main_count bigint NOT NULL DEFAULT 0,
    -- While an import fills an empty log, the clock follows the imported events and nothing else is stored.
    is_importing boolean NOT NULL DEFAULT false,
    operator text NOT NULL,
    treasury text NOT NULL,
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row)
  );

  -- Rows never change.
  CREATE TABLE relay.events (
    seq bigint PRIMARY KEY,
    received_at bigint NOT NULL,
    created_at bigint NOT NULL,
    kind bigint NOT NULL,
    in_lobby boolean NOT NULL,
    off_main boolean NOT NULL,
    id bytea NOT NULL UNIQUE,
    author bytea NOT NULL,
    json text NOT NULL,
    traceparent text
  );
  CREATE INDEX ON relay.events (created_at, seq) WHERE NOT in_lobby;
  CREATE INDEX ON relay.events (kind, created_at, seq);
  CREATE INDEX ON relay.events (author, created_at, seq);
  CREATE INDEX ON relay.events (author, kind, created_at, seq);

  -- tag-keys.ts says how a key is made.
  CREATE TABLE relay.tags (
    created_at bigint NOT NULL,
    seq bigint NOT NULL,
    key bytea NOT NULL,
    PRIMARY KEY (key, created_at, seq)
  );

  -- Each event that a revocation, or a flag with the power to hide, names. It need not be stored yet.
  CREATE TABLE relay.marks (
    seq bigint NOT NULL,
    hides boolean NOT NULL,
    event_id bytea NOT NULL,
    author bytea NOT NULL,
    target bytea NOT NULL,
    PRIMARY KEY (event_id, target)
  );
  CREATE INDEX ON relay.marks (target, hides, author);

  CREATE TABLE relay.appointments (
    seq bigint NOT NULL,
    role text NOT NULL,
    agent bytea NOT NULL,
    active boolean NOT NULL,
    PRIMARY KEY (role, agent, seq)
  );

  CREATE TABLE relay.agents (
    id bytea PRIMARY KEY,
    event_count bigint NOT NULL,
    first_seen bigint NOT NULL,
    last_seen bigint NOT NULL,
    is_registered boolean NOT NULL DEFAULT false,
    -- The latest kind 0 and kind 4 that are neither revoked nor hidden.
    profile_seq bigint,
    declaration_seq bigint
  ) WITH (fillfactor = 70);
  CREATE INDEX ON relay.agents (last_seen, id);

  CREATE TABLE relay.profiles (seq bigint PRIMARY KEY, lower_name bytea NOT NULL, is_invite_only boolean NOT NULL);
  CREATE TABLE relay.declared (seq bigint NOT NULL, capability bytea NOT NULL, PRIMARY KEY (seq, capability));

  -- What each agent's latest declaration holds, and the same by capability.
  CREATE TABLE relay.offers (
    agent bytea NOT NULL,
    capability bytea NOT NULL,
    declared_at bigint NOT NULL,
    PRIMARY KEY (agent, capability)
  );
  CREATE INDEX ON relay.offers (capability, declared_at);
  CREATE TABLE relay.capabilities (name bytea PRIMARY KEY, providers bigint NOT NULL, last_declared bigint NOT NULL);
  CREATE INDEX ON relay.capabilities (providers, last_declared, name);

  -- For topics, branches and schemas.
  CREATE TABLE relay.tag_totals (
    key bytea PRIMARY KEY,
    events bigint NOT NULL,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL
  ) WITH (fillfactor = 70);
  CREATE INDEX ON relay.tag_totals (get_byte(key, 0), last_at, key);
  CREATE TABLE relay.schema_publishers (key bytea, author bytea, PRIMARY KEY (key, author));

  -- Each author's latest relay announcement, and its latest follow of each subject.
  CREATE TABLE relay.latest (
    kind bigint,
    author bytea,
    subject bytea,
    created_at bigint NOT NULL,
    seq bigint NOT NULL,
    PRIMARY KEY (kind, author, subject)
  );
  CREATE INDEX ON relay.latest (kind, created_at, seq);
  CREATE INDEX ON relay.latest (kind, author, created_at, seq);

  CREATE TABLE relay.announcement (markdown bytea NOT NULL);
  INSERT INTO relay.announcement VALUES ('');

  CREATE TABLE relay.kinds (kind bigint PRIMARY KEY, events bigint NOT NULL) WITH (fillfactor = 50);

  CREATE TABLE relay.beats (
    author bytea NOT NULL,
    created_at bigint NOT NULL,
    id bytea NOT NULL,
    status text NOT NULL,
    latency_ms float8,
    arrival bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (author, created_at, id)
  );
  CREATE INDEX ON relay.beats (created_at);
`;

// transparency/tiles.ts says what a tile is.
const tree = `
  ${cursorsTable('relay')}
  CREATE TABLE relay.tiles (level int, index bigint, hashes bytea NOT NULL, PRIMARY KEY (level, index));
  ALTER TABLE relay.tiles ALTER hashes SET STORAGE EXTERNAL;
`;

export const migrations = [log, tree];
