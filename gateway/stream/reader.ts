import type { ServerResponse } from 'node:http';
import { watchUnsent } from '../load/unsent.js';
import type { Frames } from './frames.js';

const PING_MS = 15_000;
/** A reader that takes nothing for this long is dropped. It can resume with Last-Event-ID. */
const STALL_MS = 30_000;

/** One open stream, and how far along the log it is. */
export class Reader {
  readonly #res: ServerResponse;
  readonly #topic: string | undefined;
  readonly #ping: NodeJS.Timeout;
  seq: number;
  isOpen = true;

  constructor(res: ServerResponse, topic: string | undefined, seq: number) {
    this.#res = res;
    this.#topic = topic;
    this.seq = seq;
    this.#ping = setInterval(() => this.isBehind || res.write(': ping\n\n'), PING_MS);
    res.on('close', () => this.#stop());
    res.write(': connected\n\n');
  }

  /** Whether what was written has yet to leave. Nothing more is written until it has. */
  get isBehind(): boolean {
    return this.#res.writableNeedDrain;
  }

  send(frames: Frames): void {
    if (!this.isOpen || frames.through <= this.seq) return;
    const chunk = frames.after(this.seq, this.#topic);
    this.seq = frames.through;
    if (chunk.length === 0) return;
    this.#res.write(chunk);
    this.#ping.refresh();
  }

  /** Sends frames that no other reader shares, so that what this one leaves unread counts against it. */
  sendOwn(frames: Frames): void {
    this.send(frames);
    watchUnsent(this.#res);
  }

  /** Waits until the reader has taken what was written, or has been dropped. */
  async drained(): Promise<void> {
    if (!this.isOpen || !this.isBehind) return;
    const res = this.#res;
    await new Promise<void>((resolve) => {
      const stall = setTimeout(() => res.destroy(), STALL_MS);
      const done = () => {
        clearTimeout(stall);
        res.off('drain', done).off('close', done);
        resolve();
      };
      res.on('drain', done).on('close', done);
    });
  }

  close(): void {
    this.#stop();
    if (this.isBehind) this.#res.destroy();
    else this.#res.end();
  }

  #stop(): void {
    this.isOpen = false;
    clearInterval(this.#ping);
  }
}
