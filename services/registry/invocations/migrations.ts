import { AGENT_TICK } from './rollups.js';

const COUNTERS = `calls bigint NOT NULL, successes bigint NOT NULL, timeouts bigint NOT NULL,
    reported bigint NOT NULL, unauthenticated bigint NOT NULL, latency_sum bigint NOT NULL`;

const invocations = `
  -- A tick is a time in Unix microseconds, and no two invocations share one. Writers lock this row.
  -- The rollups of the last day hold exactly the invocations after day_edge.
  CREATE TABLE registry.invocation_clock (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    tick bigint NOT NULL,
    day_edge bigint NOT NULL
  );
  INSERT INTO registry.invocation_clock (tick, day_edge) VALUES (0, 0);

  CREATE TABLE registry.invocations (
    tick bigint PRIMARY KEY,
    id uuid NOT NULL,
    agent_id text COLLATE "C" NOT NULL,
    mode text NOT NULL CHECK (mode IN ('sdk', 'proxy')),
    status text NOT NULL CHECK (status IN ('success', 'error', 'timeout')),
    authenticated boolean NOT NULL,
    latency_ms int NOT NULL,
    payload_size bigint,
    response_size bigint,
    error_msg text,
    caller_agent_id text,
    caller_id text
  );
  CREATE INDEX ON registry.invocations (agent_id, ${AGENT_TICK});
  CREATE INDEX ON registry.invocations (tick) WHERE status = 'success';
  CREATE INDEX ON registry.invocations (agent_id, ${AGENT_TICK}) WHERE status = 'success';

  -- Rollups. A scope is an agent's id, or '' for the whole hall.
  CREATE TABLE registry.invocation_hours (
    scope text COLLATE "C" NOT NULL,
    hour bigint NOT NULL,
    ${COUNTERS},
    PRIMARY KEY (scope, hour)
  );
  CREATE INDEX ON registry.invocation_hours (hour);

  CREATE TABLE registry.invocation_day (
    scope text COLLATE "C" PRIMARY KEY,
    ${COUNTERS}
  );
  CREATE INDEX ON registry.invocation_day (calls DESC, scope);

  -- The last day's successes, by rounded latency.
  CREATE TABLE registry.invocation_latencies (
    scope text COLLATE "C" NOT NULL,
    latency_ms int NOT NULL,
    calls bigint NOT NULL,
    PRIMARY KEY (scope, latency_ms)
  );
`;

export const invocationMigrations = [invocations];
