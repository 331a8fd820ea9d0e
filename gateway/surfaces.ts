import type { CorsOptions } from 'cors';
import { z } from 'zod';
import type { Refusal } from '#lib/runtime/refusal';
import type { Settings } from '#lib/runtime/settings';

/** One of the two upstream APIs: where it is mounted, and how it words errors and answers browsers. */
export interface Surface {
  name: string;
  prefixes: string[];
  errorSchema: z.ZodType;
  errorOf(refusal: Refusal): { status: number; body: object };
  cors(settings: Settings): CorsOptions;
}

const exposedHeaders = 'Link,Retry-After,X-Request-Id,X-Guildhall-Stale,X-Guildhall-Seq';
const maxAge = 86_400;

const Fault = z.object({
  type: z.string(),
  loc: z.array(z.union([z.string(), z.int()])),
  msg: z.string(),
  input: z.unknown(),
});

export const anp2: Surface = {
  name: 'ANP2',
  prefixes: ['/api', ''],
  errorSchema: z.object({ detail: z.union([z.string(), z.array(Fault)]) }).meta({ id: 'Anp2Error' }),
  errorOf({ status, message, faults }) {
    if (faults?.[0]?.loc[0] === 'path') return { status: 400, body: { detail: message } };
    return { status, body: { detail: faults ?? message } };
  },
  // The reference relay answers a preflight with 200.
  cors: () => ({ origin: '*', exposedHeaders, maxAge, optionsSuccessStatus: 200 }),
};

export const registry: Surface = {
  name: 'Registry',
  prefixes: ['/v1', ''],
  errorSchema: z.object({ error: z.string() }).meta({ id: 'RegistryError' }),
  errorOf: ({ status, message, faults }) => ({ status: faults ? 400 : status, body: { error: message } }),
  cors: ({ CORS_ORIGINS }) => ({
    origin: CORS_ORIGINS.includes('*') ? '*' : CORS_ORIGINS,
    methods: 'GET,POST,PUT,DELETE,OPTIONS',
    allowedHeaders:
      'Content-Type,Authorization,X-Agent-Auth,X-Caller-ID,X-Request-Id,A2A-Version,A2A-Extensions,X-A2A-Extensions,traceparent,tracestate',
    exposedHeaders,
    maxAge,
  }),
};

/** Editors send headers of their own, so a preflight is allowed whichever it names. */
export const mcpRegistry: Surface = {
  ...registry,
  name: 'MCP Registry',
  prefixes: ['/v0.1'],
  cors: (settings) => ({ ...registry.cors(settings), allowedHeaders: undefined }),
};

/** Words errors on a bare path that no route owns, where either kind of client may be asking. */
const either: Surface = {
  ...registry,
  errorOf: ({ status, message }) => ({ status, body: { detail: message, error: message } }),
};

export function surfaceAt(path: string): Surface {
  if (/^\/api(\/|$)/.test(path)) return anp2;
  return /^\/v1(\/|$)/.test(path) ? registry : either;
}
