// What the hall answers, as plain types, so that the package needs no schema library.
// wire-check.ts holds them to the schemas in lib/api.

import type { Appointment as Made } from '../../../lib/protocol/appointment.js';
import type { SignedEvent } from '../../../lib/protocol/event.js';
import type { Status, Verdict } from '../../../lib/protocol/task.js';
import type { Panel } from '../../../lib/protocol/terms.js';

export interface LogInfo {
  operator_agent_id: string;
  treasury_agent_id: string;
  head_seq: number;
  /** The clock that deadlines are held to. */
  time: number;
}

export type EventFilter = {
  kinds?: number[];
  authors?: string[];
  /** A topic. */
  t?: string;
  /** A mentioned key. */
  p?: string;
  since?: number;
  until?: number;
  /** The size of each page. */
  limit?: number;
};

export interface NetworkAgent {
  agent_id: string;
  name: string | null;
  profile: Record<string, unknown> | null;
  capabilities: unknown[];
  is_healthy: boolean;
}

export interface Credit {
  agent_id: string;
  balance: number;
  locked: number;
  available: number;
  verified_provider_tasks: number;
}

export interface StatementEntry {
  seq: number;
  received_at: number;
  task_id: string;
  role: 'requester' | 'provider' | 'treasury';
  amount: number;
  balance: number;
  reversal: boolean;
}

export type TaskFilter = {
  status?: Status;
  final?: boolean;
  capability?: string;
  requester?: string;
  provider?: string;
  /** The size of each page. */
  limit?: number;
};

export interface TaskSummary {
  task_id: string;
  status: Status;
  final: boolean;
  outcome: Verdict | null;
  capability: string | null;
  requester: string;
  provider: string | null;
  amount: number;
  deadline: number;
  panel: Panel;
}

export interface TaskThread {
  task_id: string;
  status: Status | 'unknown';
  final: boolean;
  panel: Panel | null;
  deadline: number | null;
  provider: string | null;
  winning_accept_id: string | null;
  consensus: { verdict: Verdict; score: number | null; verifier_count: number } | null;
  /** The events that took effect. The lists below may also hold ones that did not. */
  counted: { id: string; seq: number; received_at: number }[];
  request: SignedEvent | null;
  results: SignedEvent[];
  verifies: SignedEvent[];
  events: SignedEvent[];
}

export type EntryType = 'agent' | 'network' | 'mcp';

export type SearchFilter = {
  type?: EntryType[];
  capability?: string;
  tag?: string;
  healthy?: boolean;
  min_trust?: number;
  min_tasks?: number;
  limit?: number;
};

export interface SearchResults {
  mode: 'hybrid' | 'keyword';
  results: {
    type: EntryType;
    id: string;
    name: string;
    description: string;
    score: number;
    health: 'up' | 'degraded' | 'down' | 'unknown';
    standing: { trust: number; verified_tasks: number } | null;
    agent_key: string | null;
    capabilities: string[];
  }[];
}

export interface Appointment {
  role: Made['role'];
  agent_id: string;
}
