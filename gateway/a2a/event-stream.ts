import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import type { Call } from '#lib/runtime/rpc/contract';
import { commonHeaders } from '../respond.js';

const PING_MS = 15_000;

// Python's line readers also break at these three.
const frameOf = (event: object): string =>
  `data: ${JSON.stringify(event).replace(/[\u0085\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n\n`;

/** Sends server-sent events. A failure before the first is thrown, and one after it becomes the last event. */
export async function sendEvents(
  res: Response,
  call: Call,
  events: AsyncGenerator<object, void>,
  eventOfError: (error: unknown) => object,
): Promise<void> {
  const first = await events.next();
  res.writeHead(200, {
    ...commonHeaders(res.req, call),
    'Content-Type': 'text/event-stream',
    'Cache-Control': 'no-cache, no-transform',
    'X-Accel-Buffering': 'no',
  });
  const ping = setInterval(() => res.writableNeedDrain || res.write(': ping\n\n'), PING_MS);

  async function* frames() {
    try {
      if (first.value) yield frameOf(first.value);
      for await (const event of events) yield frameOf(event);
    } catch (error) {
      yield `event: error\n${frameOf(eventOfError(error))}`;
    } finally {
      clearInterval(ping);
    }
  }
  // It fails only when the caller goes.
  await pipeline(frames, res).catch(() => {});
  clearInterval(ping);
  await events.return();
}
