import type { KeyPair } from '#lib/protocol/signing';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { FeedHead } from '#proto/common/v1/common';

export interface Identity {
  operator: KeyPair;
  treasury: string;
}

export interface Context extends ServiceRuntime<never>, Identity {
  head(): Promise<FeedHead>;
}
