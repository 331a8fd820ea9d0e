import type { OutgoingHttpHeaders } from 'node:http';
import type { Request, Response } from 'express';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { log } from '#lib/runtime/log';
import { messageOf, Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { traceResponse } from '#lib/runtime/telemetry';
import type { Reply, Route, TextReply } from './route.js';
import type { Surface } from './surfaces.js';

/** The headers of every response, for handlers that write their own. */
export function commonHeaders(req: Request, call: Call): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {
    'X-Request-Id': call.requestId,
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
    'X-Frame-Options': 'SAMEORIGIN',
  };
  if (call.stale) headers['X-Guildhall-Stale'] = 'true';
  // Browsers ignore it over plain HTTP, so a forged header does no harm.
  if (req.headers['x-forwarded-proto'] === 'https') headers['Strict-Transport-Security'] = 'max-age=15552000';
  return headers;
}

export function send(
  res: Response,
  call: Call,
  status: number,
  body: string | Buffer,
  extra: OutgoingHttpHeaders = {},
): void {
  const headers = commonHeaders(res.req, call);
  headers['Content-Type'] = 'application/json';
  headers['Content-Length'] = Buffer.byteLength(body);
  res.writeHead(status, Object.assign(headers, extra)).end(body);
  logRequest(res.req, call, status);
}

export function sendReply(
  res: Response,
  call: Call,
  { status = 200, response }: Route,
  reply: Reply | TextReply,
): void {
  if ('text' in reply) {
    send(res, call, status, reply.text, { 'Content-Type': `${response}; charset=utf-8` });
  } else {
    const link = reply.nextCursor && `<${nextPage(res.req, reply.nextCursor)}>; rel="next"`;
    send(res, call, status, reply.json, link ? { Link: link } : undefined);
  }
}

// Relative, so that it is right behind any proxy and never echoes a Host header.
function nextPage(req: Request, cursor: string): string {
  const url = new URL(req.originalUrl, 'http://relative');
  url.searchParams.set('cursor', cursor);
  return url.pathname + url.search;
}

export function sendError(res: Response, call: Call, surface: Surface, error: unknown): void {
  const refusal = refusalOf(error, call);
  if (res.headersSent) {
    res.destroy();
    return;
  }
  const { status, body } = surface.errorOf(refusal);
  const { retryAfterSeconds } = refusal;
  send(res, call, status, JSON.stringify(body), {
    ...(retryAfterSeconds && { 'Retry-After': retryAfterSeconds }),
    ...(status === 401 && { 'WWW-Authenticate': 'Bearer' }),
  });
}

function refusalOf(error: unknown, call: Call): Refusal {
  if (error instanceof Refusal) return error;
  // Express and its body reader mark the caller's faults with a status.
  const status = error instanceof Error && 'status' in error ? Number(error.status) : 500;
  if (status === 413) return new Refusal(413, `request body exceeds ${MAX_MESSAGE_BYTES} bytes`);
  if (status < 500) return new Refusal(status, messageOf(error));
  log.error({ err: error, request_id: call.requestId }, 'request failed');
  return new Refusal(500, 'internal error');
}

/** Failures, and requests whose caller sent an id to look for, are logged at `info`. The rest need `debug`. */
export function logRequest(req: Request, call: Call, status: number): void {
  traceResponse(call.requestId, status);
  const level = status >= 400 || req.headers['x-request-id'] ? 'info' : 'debug';
  if (!log.isLevelEnabled(level)) return;
  // The query is left out: it can hold secrets.
  log[level](
    { request_id: call.requestId, method: req.method, path: req.path, status, address: call.address },
    'request',
  );
}
