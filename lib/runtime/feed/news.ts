import { FeedHead } from '#proto/common/v1/common';
import type { Bus } from '../bus.js';
import type { ServiceName } from '../service.js';

const subjectOf = (feed: ServiceName): string => `guildhall.${feed}.head`;

/** A busy feed grows hundreds of times a second, and each message wakes every process that follows it. */
const GAP_MS = 20;

/** The feeds that are in such a gap, each with the head that waits for its end. */
const held = new Map<ServiceName, FeedHead | undefined>();

/** Tells followers that a feed has grown: at once, unless they have just been told. Call it after the commit. */
export function announce(bus: Bus, feed: ServiceName, head: FeedHead): void {
  const isInGap = held.has(feed);
  held.set(feed, isInGap ? head : undefined);
  if (isInGap) return;
  bus.publish(subjectOf(feed), FeedHead.encode(head).finish());
  setTimeout(() => {
    const latest = held.get(feed);
    held.delete(feed);
    if (latest) announce(bus, feed, latest);
  }, GAP_MS).unref();
}

export function onNews(bus: Bus, feed: ServiceName, listener: (head: FeedHead) => void): void {
  bus.subscribe(subjectOf(feed), (message) => listener(FeedHead.decode(message)));
}
