import type { KeyPair } from '#lib/protocol/signing';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedHead } from '#proto/common/v1/common';
import type { Append } from './publish/append.js';
import type { Sovereignty } from './publish/sovereignty.js';

export interface Identity {
  operator: KeyPair;
  treasury: string;
}

export interface Context extends ServiceRuntime<never>, Identity {
  head(): Promise<FeedHead>;
  append: Append;
  /** What the sovereign keys have decreed. Absent unless some are configured. */
  sovereignty: (() => Promise<Sovereignty>) | undefined;
}
