import { FeedHead } from '#proto/common/v1/common';
import type { Bus } from '../bus.js';
import type { ServiceName } from '../service.js';

const subjectOf = (feed: ServiceName): string => `guildhall.${feed}.head`;

/** Tells followers that a feed has grown. Call it after the commit. */
export function announce(bus: Bus, feed: ServiceName, head: FeedHead): void {
  bus.publish(subjectOf(feed), FeedHead.encode(head).finish());
}

export function onNews(bus: Bus, feed: ServiceName, listener: (head: FeedHead) => void): void {
  bus.subscribe(subjectOf(feed), (message) => listener(FeedHead.decode(message)));
}
