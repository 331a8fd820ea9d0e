import assert from 'node:assert/strict';
import type { Hall, Json } from './hall.js';
import { eventually } from './wait.js';

export interface Frame {
  seq: number;
  event: Json;
}

/** Collects the frames of `/stream` until it is closed. */
export class StreamTap {
  text = '';
  isEnded = false;
  readonly #abort = new AbortController();

  static async open(hall: Hall, path = '/stream', headers: Record<string, string> = {}): Promise<StreamTap> {
    const tap = new StreamTap();
    const response = await fetch(new URL(path, hall.url), { headers, signal: tap.#abort.signal });
    assert.match(response.headers.get('content-type') ?? '', /^text\/event-stream/);
    void tap.#collect(response);
    return tap;
  }

  get frames(): Frame[] {
    return [...this.text.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)].map(([, seq, json = '']) => ({
      seq: Number(seq),
      event: JSON.parse(json),
    }));
  }

  /** The frames so far, once the one with this event has come. */
  async through({ id }: { id: string }): Promise<Frame[]> {
    await eventually(() =>
      assert.ok(this.text.includes(`{"id":"${id}"`) && this.text.endsWith('\n\n'), `no frame of ${id}`),
    );
    return this.frames;
  }

  close(): void {
    this.#abort.abort();
  }

  async #collect({ body }: Response): Promise<void> {
    try {
      for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) this.text += text;
    } catch {
      // Closed by the test, or by a process that it killed.
    }
    this.isEnded = true;
  }
}
