import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import { oneLineJson } from '#lib/protocol/event';
import type { Call } from '#lib/runtime/rpc/contract';
import { commonHeaders } from '../respond.js';

const PING_MS = 15_000;

const frameOf = (event: object): string => `data: ${oneLineJson(event)}\n\n`;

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
