import type { Check } from '#lib/api/health';
import { type Outbound, OutboundError } from '#lib/runtime/outbound/client';
import { messageOf } from '#lib/runtime/refusal';
import { judge } from './rules.js';

export interface Target {
  url: string;
  expectedStatus: number | null;
  grants: string[];
}

export type Finding = Pick<Check, 'status' | 'latency_ms' | 'error_msg'>;

/** One GET, with no credentials. If the hall may not dial the address, that says nothing about the agent. */
export async function probe(
  outbound: Outbound,
  { url, expectedStatus, grants }: Target,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Finding | { refusal: string }> {
  const startedAt = performance.now();
  const elapsedMs = () => Math.round(performance.now() - startedAt);
  try {
    const reply = await outbound.request(url, { grants, timeoutMs, signal, maxBytes: 0, truncate: true });
    const latency_ms = elapsedMs();
    const status = judge(reply.status, expectedStatus, latency_ms > timeoutMs / 2);
    return { status, latency_ms, error_msg: remarkOn(reply.status, status === 'down') };
  } catch (error) {
    if (error instanceof OutboundError && error.kind === 'refused') return { refusal: error.message };
    return { status: 'down', latency_ms: elapsedMs(), error_msg: messageOf(error) };
  }
}

function remarkOn(httpStatus: number, isDown: boolean): string | null {
  if (httpStatus >= 300 && httpStatus < 400) return `HTTP ${httpStatus}: redirects are not followed`;
  return isDown ? `HTTP ${httpStatus}` : null;
}
