import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'express';
import { Follower } from '#lib/runtime/feed/follower';
import { merged } from '#lib/runtime/merge';
import { gauge } from '#lib/runtime/metrics';
import { unavailable } from '#lib/runtime/refusal';
import { type Call, ownCall } from '#lib/runtime/rpc/contract';
import type { Clients, Runtime } from '#lib/runtime/service';
import type { FeedPage } from '#proto/common/v1/common';
import { commonHeaders } from '../respond.js';
import { Frames } from './frames.js';
import { Reader } from './reader.js';

const MAX_READERS = 25_000;
const REPLAY_PAGE_BYTES = 128 * 1024;
/** A reader whose topic matches nothing is never behind, so nothing else would slow its replay. */
const REPLAY_PAGES_AT_ONCE = 4;
const RETRY_MS = 1000;

/**
 * Fans the log out to stream readers. Those that keep up share one tail of the log. One that resumes or
 * falls behind reads pages for itself, at its own pace, until it meets the tail. Each holds one page at most.
 */
export class StreamHub {
  readonly #relay: Clients['relay'];
  readonly #tail: Follower;
  readonly #all = new Set<Reader>();
  readonly #readPage = merged(
    (positions: number[]) =>
      Promise.all(
        positions.map((after) =>
          this.#relay.readFeed({ after, types: [], maxBytes: REPLAY_PAGE_BYTES }, ownCall()),
        ),
      ),
    { concurrency: REPLAY_PAGES_AT_ONCE, maxWeight: 1 },
  );
  readonly #live = new Set<Reader>();
  /** Every live reader has been sent the log up to here. */
  #tailSeq = 0;
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#relay = runtime.services.relay;
    gauge('stream_readers', {}, () => this.#all.size);
    const sink = {
      name: 'gateway.stream',
      position: async () => (this.#live.size > 0 ? this.#tailSeq : undefined),
      commit: async (from: number, page: FeedPage) => this.#broadcast(from, page),
    };
    this.#tail = new Follower({ feed: 'relay', read: this.#relay.readFeed, sink, restMs: 0 }, runtime);
  }

  async open(res: Response, call: Call, { topic, after }: { topic?: string; after?: number }): Promise<void> {
    const { headSeq } = await this.#relay.getLogInfo({}, call);
    if (this.#isClosed) throw unavailable('the gateway is stopping');
    if (this.#all.size >= MAX_READERS) throw unavailable(`too many stream readers (at most ${MAX_READERS})`);
    if (res.destroyed) return;

    const seq = Math.min(after ?? headSeq, headSeq);
    res.writeHead(200, {
      ...commonHeaders(res.req, call),
      'Content-Type': 'text/event-stream; charset=utf-8',
      'Cache-Control': 'no-cache, no-transform',
      'X-Accel-Buffering': 'no',
      'X-Guildhall-Seq': seq,
    });
    if (res.req.method === 'HEAD') return void res.end();

    const reader = new Reader(res, topic, seq);
    this.#all.add(reader);
    res.on('close', () => {
      this.#all.delete(reader);
      this.#live.delete(reader);
    });
    void this.#replay(reader, headSeq);
  }

  close(): void {
    this.#isClosed = true;
    for (const reader of this.#all) reader.close();
  }

  #broadcast(from: number, page: FeedPage): boolean {
    if (from !== this.#tailSeq) return false;
    if (page.through === from) return true;
    this.#tailSeq = page.through;
    const frames = new Frames(page);
    for (const reader of this.#live) {
      if (reader.isBehind) {
        this.#live.delete(reader);
        void this.#replay(reader, page.headSeq);
      } else {
        reader.send(frames);
      }
    }
    return true;
  }

  async #replay(reader: Reader, knownHead: number): Promise<void> {
    let headSeq = knownHead;
    await reader.drained();
    while (reader.isOpen && reader.seq < (this.#live.size > 0 ? this.#tailSeq : headSeq)) {
      headSeq = (await this.#sendPage(reader)) ?? headSeq;
      await reader.drained();
    }
    if (!reader.isOpen) return;
    const isFirst = this.#live.size === 0;
    this.#live.add(reader);
    if (!isFirst) return;
    this.#tailSeq = reader.seq;
    this.#tail.wake();
  }

  /** Returns the log's head, unless the relay is away. The stream stays open meanwhile. */
  async #sendPage(reader: Reader): Promise<number | undefined> {
    try {
      const page = await this.#readPage(reader.seq);
      reader.sendOwn(new Frames(page));
      return page.headSeq;
    } catch {
      return sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
