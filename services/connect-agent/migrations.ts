const tasks = `
  -- A conversation is an A2A task. The other columns repeat the parts of its JSON that are searched.
  CREATE TABLE connect_agent.tasks (
    id text COLLATE "C" PRIMARY KEY,
    agent text NOT NULL,
    owner text COLLATE "C" NOT NULL,
    is_anonymous boolean NOT NULL,
    -- As a JSON string, which has no character that text cannot hold.
    context text COLLATE "C" NOT NULL,
    state text NOT NULL,
    -- Unix milliseconds.
    updated_at bigint NOT NULL,
    -- The lease of the turn under way.
    busy_until bigint NOT NULL DEFAULT 0,
    json text NOT NULL,
    dialogue text NOT NULL
  );
  CREATE INDEX ON connect_agent.tasks (agent, owner, updated_at, id);
  CREATE INDEX ON connect_agent.tasks (agent, owner, context, updated_at);
  CREATE INDEX ON connect_agent.tasks (updated_at);
  CREATE INDEX ON connect_agent.tasks (updated_at) WHERE is_anonymous;
`;

export const migrations = [tasks];
