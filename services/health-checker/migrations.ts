import { cursorsTable } from '#lib/runtime/feed/stored-sink';
import { LEASE_COLUMNS } from '#lib/runtime/leases';

const schedule = `
  ${cursorsTable('health_checker')}

  CREATE TABLE health_checker.agents (
    id text COLLATE "C" PRIMARY KEY,
    ${LEASE_COLUMNS},

    -- From the registry's feed. The target is null for an agent that is not probed.
    name text NOT NULL,
    lifecycle text NOT NULL,
    registry_state text NOT NULL,
    target jsonb,

    state text NOT NULL,
    failures int NOT NULL DEFAULT 0,
    -- Why the hall would not dial it, the last time that it tried.
    refusal text,
    last_seen timestamptz,
    checks bigint NOT NULL DEFAULT 0,
    ups bigint NOT NULL DEFAULT 0
  );
  CREATE INDEX ON health_checker.agents (lane, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX ON health_checker.agents (id) WHERE lifecycle <> 'deleted';
  CREATE INDEX ON health_checker.agents (state, id) WHERE lifecycle <> 'deleted';

  -- Each holds its agent's totals from before it, so uptime since then is one subtraction.
  CREATE TABLE health_checker.checks (
    agent_id text COLLATE "C" NOT NULL,
    checked_at timestamptz NOT NULL,
    checks_before bigint NOT NULL,
    ups_before bigint NOT NULL,
    -- The check as the API shows it.
    json text NOT NULL,
    PRIMARY KEY (agent_id, checked_at)
  );
  CREATE INDEX ON health_checker.checks (checked_at);

  -- Agents whose card is fetched again from time to time.
  CREATE TABLE health_checker.cards (id text COLLATE "C" PRIMARY KEY, ${LEASE_COLUMNS});
  CREATE INDEX ON health_checker.cards (lane, due_at);
`;

export const migrations = [schedule];
