import { z } from 'zod';

/** An hour. A longer latency is refused, so that one report cannot swamp an average. */
export const MAX_LATENCY_MS = 3_600_000;

export const InvocationStatus = z.enum(['success', 'error', 'timeout']);
export type InvocationStatus = z.infer<typeof InvocationStatus>;

const Bytes = z.int().min(0).nullish();

export const Report = z
  .object({
    latency_ms: z.number().min(0).max(MAX_LATENCY_MS),
    status: InvocationStatus,
    request_size: Bytes,
    response_size: Bytes,
    error_msg: z.string().nullish(),
    caller_agent_id: z.string().nullish(),
  })
  .meta({ id: 'Report' });

export const Reported = z.object({ ok: z.literal(true), invocation_id: z.string() });
export type Reported = z.infer<typeof Reported>;

export const Invocation = z
  .object({
    id: z.string(),
    status: InvocationStatus,
    latency_ms: z.int(),
    mode: z.enum(['sdk', 'proxy']),
    authenticated: z.boolean().describe('False for a report that came without a token'),
    created_at: z.string(),
    payload_size: z.int().nullable(),
    response_size: z.int().nullable(),
    error_msg: z.string().nullable(),
    caller_agent_id: z.string().nullable(),
  })
  .meta({ id: 'Invocation' });
export type Invocation = z.infer<typeof Invocation>;

export const Invocations = z.object({
  agent_id: z.string(),
  invocations: z.array(Invocation),
  total: z.int().describe('Rows on this page'),
});
export type Invocations = z.infer<typeof Invocations>;

/** What the hall adds to an agent's answer, as `_agennect`. */
export const Receipt = z
  .object({
    invocation_id: z.string().nullable().describe('Null if the call could not be recorded'),
    agent_id: z.string(),
    latency_ms: z.int().describe('Until the last byte of the answer'),
    agent_latency_ms: z.int().optional().describe("Until the answer's headers"),
    mode: z.enum(['proxy', 'builtin']),
    proxied_at: z.string(),
  })
  .meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

export const ProxyOff = z.object({
  error: z.string(),
  hint: z.string(),
  sdk_docs: z.string(),
  endpoint_url: z.string().nullable(),
});
export type ProxyOff = z.infer<typeof ProxyOff>;

export const TaskRequest = z
  .looseObject({ id: z.union([z.string(), z.number()]).nullish() })
  .describe('Any object. It is given an `id` if it has none');

export const TaskAnswer = z.looseObject({ _agennect: Receipt });

/** The 502 or 504 of a call that was made and failed. */
export const TaskFailure = z.object({
  id: z.union([z.string(), z.number()]),
  status: z.object({ state: z.literal('failed') }),
  error: z.object({
    message: z.string(),
    code: z.int().optional().describe("The agent's HTTP status"),
    detail: z.unknown().optional().describe("The agent's body"),
  }),
  _agennect: Receipt,
});

export const A2aRequest = z.looseObject({ jsonrpc: z.literal('2.0'), method: z.string() });
