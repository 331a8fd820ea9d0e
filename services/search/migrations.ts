import { cursorsTable } from '#lib/runtime/feed/stored-sink';

// Text that users wrote is stored only as JSON, which can spell NUL and lone surrogates.
export const migrations = [
  `
  ${cursorsTable('search')}

  -- Writers lock this row, so versions are in commit order. \`hall\` tells our Qdrant collections from others.
  CREATE TABLE search.head (version bigint NOT NULL, hall text NOT NULL);
  INSERT INTO search.head VALUES (0, left(gen_random_uuid()::text, 8));

  -- What the registry and the relay say, before linking.
  CREATE TABLE search.sources (
    key text COLLATE "C" PRIMARY KEY,
    partner text COLLATE "C",
    is_unsociable boolean NOT NULL,
    json text NOT NULL
  );

  -- What can be found. A deleted entry stays as 'null', so that each index learns of it.
  CREATE TABLE search.entries (
    key text COLLATE "C" PRIMARY KEY,
    version bigint NOT NULL UNIQUE,
    json text NOT NULL
  );

  CREATE TABLE search.embeddings (
    key text COLLATE "C" NOT NULL,
    space text COLLATE "C" NOT NULL,
    text_digest text NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (key, space)
  );

  CREATE TABLE search.offers (
    agent_id text COLLATE "C" NOT NULL,
    place int NOT NULL,
    name text COLLATE "C" NOT NULL,
    declared_at bigint NOT NULL,
    is_topic_only boolean NOT NULL,
    latency_ms float8,
    price float8,
    labels text[] NOT NULL,
    json text NOT NULL,
    PRIMARY KEY (agent_id, place)
  );
  CREATE INDEX ON search.offers (name);
  `,
];
