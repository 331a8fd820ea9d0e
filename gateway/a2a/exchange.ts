import type { AgentName } from '#lib/api/connect';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Runtime } from '#lib/runtime/service';
import type { Watches } from './watches.js';

/** One request to a built-in agent. */
export interface Exchange extends Runtime {
  watches: Watches;
  agent: AgentName;
  callerId: string | undefined;
  call: Call;
  /** Whether the method has a name from before 1.0. */
  isLegacy: boolean;
  /** Aborted when the caller has gone. */
  signal: AbortSignal;
}
