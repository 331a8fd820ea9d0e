import { tagValues } from '#lib/protocol/event';
import type { FeedEntry, FeedPage } from '#proto/common/v1/common';

const frameOf = ({ seq, json }: FeedEntry): string => `id: ${seq}\ndata: ${json}\n\n`;

/** A page of the log as server-sent events. Readers that want the same frames share one buffer. */
export class Frames {
  readonly through: number;
  readonly #entries: FeedEntry[];
  readonly #built = new Map<string, Buffer>();
  #byTopic: Map<string, FeedEntry[]> | undefined;

  constructor(page: FeedPage) {
    this.through = page.through;
    this.#entries = page.entries;
  }

  after(seq: number, topic: string | undefined): Buffer {
    const key = `${seq} ${topic ?? ''}`;
    let frames = this.#built.get(key);
    if (!frames) {
      const entries = topic === undefined ? this.#entries : (this.#topics().get(topic) ?? []);
      frames = Buffer.from(
        entries
          .filter((entry) => entry.seq > seq)
          .map(frameOf)
          .join(''),
      );
      this.#built.set(key, frames);
    }
    return frames;
  }

  #topics(): Map<string, FeedEntry[]> {
    if (this.#byTopic) return this.#byTopic;
    const byTopic = new Map<string, FeedEntry[]>();
    for (const entry of this.#entries) {
      for (const topic of new Set(tagValues(JSON.parse(entry.json), 't'))) {
        const entries = byTopic.get(topic) ?? [];
        entries.push(entry);
        byTopic.set(topic, entries);
      }
    }
    this.#byTopic = byTopic;
    return byTopic;
  }
}
