// Headers cross the proxy by name, in both directions. So our own tokens never reach an agent, and an
// agent sets no cookie, redirect or CORS rule on our origin.

import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Request } from 'express';
import type { Call } from '#lib/runtime/rpc/contract';
import { activeTraceparent } from '#lib/runtime/telemetry';
import { VERSION } from '#lib/runtime/version';
import type { Target } from '#proto/registry/v1/invocations';

const A2A = ['a2a-version', 'a2a-extensions', 'x-a2a-extensions'];
const TO_AGENT = [...A2A, 'accept', 'last-event-id', 'traceparent', 'tracestate'];
const TO_CALLER = [...A2A, 'content-type', 'content-encoding', 'retry-after'];

const HOPS = 'x-guildhall-hops';

/** These frame or route a request, so no credential may take their place. */
const FRAMING = /^(host|connection|content-length|transfer-encoding|upgrade|expect|te|trailer)$/;

function pick(headers: IncomingHttpHeaders, names: string[]): IncomingHttpHeaders {
  const picked: IncomingHttpHeaders = {};
  for (const name of names) if (headers[name] !== undefined) picked[name] = headers[name];
  return picked;
}

/** How many halls' proxies a request has been through. */
export const hopsOf = (req: Request): number => Math.max(0, Number(req.get(HOPS)) || 0);

export function headersToAgent(req: Request, call: Call, target: Target): IncomingHttpHeaders {
  const headers = pick(req.headers, TO_AGENT);
  headers['content-type'] = 'application/json';
  headers['accept-encoding'] = 'identity';
  headers['user-agent'] = `guildhall/${VERSION}`;
  headers['x-request-id'] = call.requestId;

  const traceparent = activeTraceparent();
  if (traceparent) headers.traceparent = traceparent;

  const credential = req.get('X-Agent-Auth');
  const name = target.credentialHeader?.toLowerCase();
  if (credential && name && !FRAMING.test(name)) headers[name] = target.credentialPrefix + credential;
  headers[HOPS] = `${hopsOf(req) + 1}`;
  return headers;
}

export const headersToCaller = (headers: IncomingHttpHeaders): OutgoingHttpHeaders => {
  const { 'content-type': type = 'application/octet-stream', ...rest } = pick(headers, TO_CALLER);
  return {
    ...rest,
    'Content-Type': type,
    'Cache-Control': 'no-store',
    // Whatever an agent answers, a browser must not run it as one of our pages.
    'Content-Security-Policy': "sandbox; default-src 'none'",
  };
};
