import type { Call } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { AgentRecords } from './agent-records.js';
import type { Catalog } from './entries/catalog.js';
import type { Meanings } from './vectors/meanings.js';

export type SearchRuntime = ServiceRuntime<'relay' | 'ledger' | 'registry'>;

export interface Context extends SearchRuntime {
  catalog: Catalog;
  records: AgentRecords;
  meanings: Meanings;
  /** Brings the tables and the catalog up to the registry and the log. Every read does this first. */
  catchUp(call: Call): Promise<void>;
}
