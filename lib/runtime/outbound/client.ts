import { lookup } from 'node:dns';
import http from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import type { Lifetime } from '../lifetime.js';
import { messageOf, Refusal } from '../refusal.js';
import { VERSION } from '../version.js';
import { objectionTo, type Policy } from './addresses.js';

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_MESSAGE_CHARS = 400;
const DEFAULT_MAX_BYTES = 1024 * 1024;
// A socket is dropped when idle for just under the 5 s that many servers keep one.
const POOL = { keepAlive: true, timeout: 4000, maxFreeSockets: 64 };

const STATUSES = { refused: 400, network: 502, 'too-large': 502, timeout: 504 };

/** Why a request got no reply. Its message holds no path, query or header, so anyone may see it. */
export class OutboundError extends Refusal {
  constructor(
    readonly kind: keyof typeof STATUSES,
    message: string,
  ) {
    // It can quote the peer, and callers store it.
    super(STATUSES[kind], message.slice(0, MAX_MESSAGE_CHARS).replaceAll('\0', '').toWellFormed());
  }
}

export interface OutboundRequest {
  method?: string;
  headers?: http.OutgoingHttpHeaders;
  body?: string | Uint8Array;
  /** Origins that an admin typed. They may be loopback or private. */
  grants?: readonly string[];
  /** For the whole exchange. */
  timeoutMs?: number;
  /** A longer reply fails, unless `truncate` is set: then the rest is left unread. */
  maxBytes?: number;
  truncate?: boolean;
  signal?: AbortSignal;
}

export interface OutboundReply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** The one way to dial an address that a user supplied. It follows no redirects. */
export class Outbound {
  readonly #policy: Policy;
  readonly #agents = new Map<string, http.Agent>();

  constructor({ settings, lifetime }: { settings: Policy; lifetime: Lifetime }) {
    this.#policy = settings;
    lifetime.onStop(() => {
      for (const agent of this.#agents.values()) agent.destroy();
    });
  }

  /**
   * The agent for a request to this URL, for callers that stream. It checks the address on connect, and
   * fails the request with an OutboundError. Granted calls have a pool of their own, so no other gets their sockets.
   */
  agentFor(target: string | URL, grants: readonly string[] = []): http.Agent {
    const { protocol, origin } = dialable(target);
    const isGranted = grants.includes(origin);
    const pool = `${protocol}${isGranted}`;
    const agent =
      this.#agents.get(pool) ??
      guarded(protocol === 'https:' ? new https.Agent(POOL) : new http.Agent(POOL), this.#policy, isGranted);
    this.#agents.set(pool, agent);
    return agent;
  }

  /** The reply, whatever its status, or an OutboundError. */
  async request(target: string | URL, options: OutboundRequest = {}): Promise<OutboundReply> {
    const { method = 'GET', timeoutMs = DEFAULT_TIMEOUT_MS, signal } = options;
    const url = dialable(target);
    const agent = this.agentFor(url, options.grants);
    const headers = { 'User-Agent': `guildhall/${VERSION}`, ...options.headers };
    const request = (url.protocol === 'https:' ? https : http).request(url, {
      method,
      headers,
      agent,
      signal,
    });

    let late: OutboundError | undefined;
    const timer = setTimeout(() => {
      late = new OutboundError('timeout', `${url.host} did not answer within ${timeoutMs} ms`);
      request.destroy(late);
    }, timeoutMs);
    try {
      return await new Promise((resolve, reject) => {
        request.on('error', reject).on('response', (response) => resolve(readReply(response, options)));
        // An upgrade that nobody asked for closes the request with neither of those events.
        request.on('close', () => reject(new Error('the connection closed'))).end(options.body);
      });
    } catch (error) {
      if (error instanceof OutboundError) throw error;
      throw late ?? new OutboundError('network', `cannot reach ${url.host}: ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
    }
  }
}

function dialable(target: string | URL): URL {
  const url = URL.canParse(String(target)) ? new URL(target) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new OutboundError('refused', 'expected an http(s) URL');
  if (url.username || url.password)
    throw new OutboundError('refused', 'a URL may not hold a user name or password');
  return url;
}

async function readReply(
  response: http.IncomingMessage,
  { maxBytes = DEFAULT_MAX_BYTES, truncate }: OutboundRequest,
): Promise<OutboundReply> {
  const { statusCode: status = 0, headers } = response;
  if (truncate && maxBytes === 0) {
    response.destroy();
    return { status, headers, body: Buffer.alloc(0) };
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  if (bytes > maxBytes && !truncate)
    throw new OutboundError('too-large', `the reply exceeds ${maxBytes} bytes`);
  return { status, headers, body: Buffer.concat(chunks, Math.min(bytes, maxBytes)) };
}

/** Checks the very address that is dialled, so a name cannot resolve one way for the check and another after it. */
function guarded(agent: http.Agent, policy: Policy, isGranted: boolean): http.Agent {
  const connect = agent.createConnection.bind(agent);
  agent.createConnection = (options, done) => {
    const host = options.host ?? '';
    const refusalOf = (address: string) => {
      const objection = objectionTo({ host, port: Number(options.port), address }, policy, isGranted);
      return objection ? new OutboundError('refused', objection) : undefined;
    };
    const checkedLookup: LookupFunction = (name, wanted, answer) =>
      lookup(name, { ...wanted, all: true }, (error, found) => {
        if (error) return answer(error, []);
        const permitted = found.filter(({ address }) => !refusalOf(address));
        const [first] = permitted;
        if (!first) return answer(refusalOf(found[0]?.address ?? '::') ?? null, []);
        return wanted.all ? answer(null, permitted) : answer(null, first.address, first.family);
      });

    // Node looks up names only, so an address is checked here.
    const refusal = isIP(host) ? refusalOf(host) : undefined;
    if (!refusal) return connect({ ...options, lookup: checkedLookup }, done);
    done?.(refusal, undefined as never);
    return undefined;
  };
  return agent;
}
