import type { Follower } from '#lib/runtime/feed/follower';
import type { ServiceRuntime } from '#lib/runtime/service';

export interface Context extends ServiceRuntime<'registry'> {
  /** Follows the registry's agents. */
  agents: Follower;
}
