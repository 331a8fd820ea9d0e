import type { Call } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { Log } from './follow-log.js';
import type { Scores } from './trust/scores.js';

export interface Context extends ServiceRuntime<'relay'> {
  /** Every read catches up with it first. */
  log: Log;
  /** Catches up with the log, and gives everyone's trust. */
  trust(call: Call): Promise<Scores>;
}
