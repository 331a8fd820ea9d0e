import type { ServiceRuntime } from '#lib/runtime/service';
import type { Feeds } from './follow-feeds.js';
import type { Outbox } from './outbox.js';

export interface Context extends ServiceRuntime<'registry' | 'ledger'> {
  feeds: Feeds;
  outbox: Outbox;
  /** Call it after committing deliveries that are due. */
  wakeSender(): void;
}
