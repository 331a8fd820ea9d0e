import type { Follower } from '#lib/runtime/feed/follower';
import type { TableFeed } from '#lib/runtime/feed/table-feed';
import type { ServiceRuntime } from '#lib/runtime/service';

export interface Context extends ServiceRuntime<'relay'> {
  /** Follows the relay's log. Every read catches up with it first. */
  log: Follower;
  feed: TableFeed;
}
