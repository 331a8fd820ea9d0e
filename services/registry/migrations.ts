import { feedTables } from '#lib/runtime/feed/table-feed';

export const SYSTEM_USER_ID = '00000000-0000-0000-0000-000000000001';

const directory = `
  ${feedTables('registry')}
  CREATE INDEX ON registry.feed (time) WHERE type = 'event';

  CREATE DOMAIN registry.id AS text COLLATE "C";

  -- json is the AgentRecord. The columns after it repeat the parts that queries need.
  CREATE TABLE registry.agents (
    id registry.id PRIMARY KEY,
    revision int NOT NULL,
    json text NOT NULL,
    name text NOT NULL,
    lifecycle text NOT NULL,
    health text NOT NULL,
    status text NOT NULL
  );
  CREATE INDEX ON registry.agents (name) WHERE lifecycle <> 'deleted' AND status <> 'active';

  -- An imported card, as it came.
  CREATE TABLE registry.original_cards (id registry.id PRIMARY KEY, json text NOT NULL);

  -- The record that each once-only key made.
  CREATE TABLE registry.creations (once registry.id PRIMARY KEY, id registry.id NOT NULL);

  -- json is the McpRecord.
  CREATE TABLE registry.mcp_servers (
    id registry.id PRIMARY KEY,
    revision int NOT NULL,
    json text NOT NULL,
    registry_name registry.id NOT NULL UNIQUE
  );

  -- What the MCP Registry API serves. json is a server.json.
  CREATE TABLE registry.mcp_versions (
    name registry.id NOT NULL,
    version registry.id NOT NULL,
    is_latest boolean NOT NULL,
    is_deleted boolean NOT NULL,
    server_id registry.id NOT NULL,
    published_ms bigint NOT NULL,
    updated_ms bigint NOT NULL,
    json text NOT NULL,
    PRIMARY KEY (name, version)
  );
  CREATE INDEX ON registry.mcp_versions (name, version) WHERE is_latest;

  -- A record has a label for each list filter that it matches, so every list is a range of this index.
  CREATE TABLE registry.labels (
    label registry.id NOT NULL,
    created_us bigint NOT NULL,
    id registry.id NOT NULL,
    PRIMARY KEY (label, created_us, id)
  );
  CREATE TABLE registry.label_counts (label registry.id PRIMARY KEY, count int NOT NULL) WITH (fillfactor = 50);

  CREATE TABLE registry.users (
    id registry.id PRIMARY KEY,
    seq bigserial UNIQUE,
    provider text NOT NULL,
    issuer text NOT NULL,
    provider_sub text NOT NULL,
    email text NOT NULL,
    name text,
    role text NOT NULL,
    created_at text NOT NULL,
    last_login_at text,
    disabled_at text,
    UNIQUE (issuer, provider_sub)
  );
  CREATE UNIQUE INDEX ON registry.users (issuer, lower(email));
  INSERT INTO registry.users (id, provider, issuer, provider_sub, email, name, role, created_at)
    VALUES ('${SYSTEM_USER_ID}', 'system', 'system', 'system', 'system@agennect.local', 'System', 'admin',
      to_char(now(), 'YYYY-MM-DD HH24:MI:SS'));

  CREATE TABLE registry.tokens (
    id registry.id PRIMARY KEY,
    seq bigserial UNIQUE,
    hash registry.id NOT NULL UNIQUE,
    name text NOT NULL,
    scope text NOT NULL,
    user_id registry.id REFERENCES registry.users,
    created_at text NOT NULL,
    expires_at text COLLATE "C",
    last_used_at text,
    revoked_at text
  );
  CREATE INDEX ON registry.tokens (user_id) WHERE user_id IS NOT NULL;
  CREATE INDEX ON registry.tokens (expires_at) WHERE expires_at IS NOT NULL;
  CREATE UNIQUE INDEX ON registry.tokens (name) WHERE name = 'env-bootstrap';

  -- json is the AuditEvent.
  CREATE TABLE registry.audit (
    seq bigserial PRIMARY KEY,
    id uuid NOT NULL UNIQUE,
    action registry.id NOT NULL,
    target_type registry.id NOT NULL,
    target_id registry.id NOT NULL,
    created_at text COLLATE "C" NOT NULL,
    json text NOT NULL
  );
  CREATE INDEX ON registry.audit (action, seq);
  CREATE INDEX ON registry.audit (target_type, seq);
  CREATE INDEX ON registry.audit (target_id, seq);
`;

export const migrations = [directory];
