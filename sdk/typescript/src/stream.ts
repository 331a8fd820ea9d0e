import { createParser } from 'eventsource-parser';
import type { SignedEvent } from '../../../lib/protocol/event.js';
import { HallError } from './errors.js';
import { backoffMs, type Http, withQuery } from './http.js';
import { anyOf, pause, within } from './time.js';

/** The hall pings every 15 s, so a longer silence is a dead connection. */
const SILENCE_LIMIT_MS = 45_000;

export interface StreamOptions {
  topic?: string | undefined;
  /** Start after this place in the log. By default, at its head. */
  afterSeq?: number | undefined;
  /** Called at each connection, with the place that it starts after. */
  onOpen?: (seq: number) => void;
}

export interface StreamEntry {
  seq: number;
  event: SignedEvent;
}

/** The log as it grows, without gap or repeat across lost connections. It ends when the client's signal aborts. */
export async function* streamLog(http: Http, options: StreamOptions): AsyncGenerator<StreamEntry> {
  const { signal, onRetry } = http.options;
  let seq = options.afterSeq;
  for (let failures = 0; !signal?.aborted; failures++) {
    const connection = new AbortController();
    const closed = anyOf(signal, connection.signal);
    const promptly = <T>(action: () => Promise<T>) => within(SILENCE_LIMIT_MS, signal, action);
    let error = new HallError(0, `the hall at ${http.url} closed the stream`);
    try {
      const path = withQuery('/api/stream', { t: options.topic, after_seq: seq });
      const { headers, body } = await promptly(() => http.open('GET', path, undefined, closed));
      const start = headers.get('x-guildhall-seq');
      if (!body || start === null) throw new HallError(200, `${http.url} does not stream like a hall`);
      seq = Number(start);
      failures = 0;
      options.onOpen?.(seq);

      const frames: StreamEntry[] = [];
      const parser = createParser({
        onEvent: ({ id, data }) => frames.push({ seq: Number(id), event: JSON.parse(data) }),
      });
      const reader = body.pipeThrough(new TextDecoderStream()).getReader();
      for (;;) {
        const { done, value } = await promptly(() => reader.read());
        if (done) break;
        parser.feed(value);
        for (const frame of frames.splice(0)) {
          seq = frame.seq;
          yield frame;
        }
      }
    } catch (thrown) {
      if (signal?.aborted) return;
      error = http.failureOf(thrown);
      if (!error.isTemporary) throw error;
    } finally {
      connection.abort();
    }
    const waitMs = error.retryAfterMs + backoffMs(failures);
    onRetry?.(error, waitMs);
    await pause(waitMs, signal);
  }
}
