import type { IncomingMessage, ServerResponse } from 'node:http';
import cors from 'cors';
import type { Request, Response } from 'express';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { gauge } from '#lib/runtime/metrics';
import { unavailable } from '#lib/runtime/refusal';
import type { Settings } from '#lib/runtime/settings';
import { callOf } from '../caller.js';
import { sendError } from '../respond.js';
import { surfaceAt } from '../surfaces.js';
import { whenOver } from './when-over.js';

const MAX_HELD_BYTES = 96 * 1024 * 1024;
/** These cost about what their connection does, and are let in so that large ones cannot crowd them out. */
const SMALL_BYTES = 16 * 1024;

let heldBytes = 0;
gauge('request_body_bytes', {}, () => heldBytes);

/** Takes room for a request's body until it is answered. False if there is none. */
export function admitBody(req: IncomingMessage & { body?: Buffer }, res: ServerResponse): boolean {
  const {
    'content-length': length,
    'content-encoding': encoding,
    'transfer-encoding': chunked,
  } = req.headers;
  // A compressed or chunked body may turn out to be of any size.
  let bytes = encoding || chunked ? MAX_MESSAGE_BYTES : Math.min(Number(length ?? 0), MAX_MESSAGE_BYTES);
  if (bytes <= SMALL_BYTES) return true;
  if (heldBytes + bytes > MAX_HELD_BYTES) return false;

  heldBytes += bytes;
  const shrinkTo = (size: number) => {
    heldBytes -= Math.max(0, bytes - size);
    bytes = Math.min(bytes, size);
  };
  if (!encoding && chunked) req.once('end', () => queueMicrotask(() => shrinkTo(req.body?.length ?? 0)));
  whenOver(res, () => shrinkTo(0));
  return true;
}

export function refuseBody(req: Request, res: Response, settings: Settings): void {
  const surface = surfaceAt(req.path);
  const refusal = unavailable('the gateway is overloaded');
  cors(surface.cors(settings))(req, res, () => sendError(res, callOf(req, settings), surface, refusal));
}
