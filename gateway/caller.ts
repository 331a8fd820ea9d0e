import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Settings } from '#lib/runtime/settings';

const REQUEST_ID = /^[ -~]{1,200}$/;

export function callOf(req: IncomingMessage, settings: Settings): Call {
  const given = req.headers['x-request-id'];
  const requestId = typeof given === 'string' && REQUEST_ID.test(given) ? given : randomUUID();
  return { address: addressOf(req, settings), requestId, stale: false };
}

/** The socket's peer, or the address that a trusted proxy put last in X-Forwarded-For. */
function addressOf(req: IncomingMessage, { TRUSTED_PROXIES: isTrusted }: Settings): string {
  const peer = req.socket.remoteAddress ?? '';
  const forwarded = req.headers['x-forwarded-for']?.toString().split(',').at(-1)?.trim() ?? '';
  const address = forwarded && isIP(forwarded) && isTrusted(peer, 0) ? forwarded : peer;
  return address.replace(/^::ffff:(?=\d+\.)/i, '');
}
