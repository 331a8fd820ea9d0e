// Whether a call went well, read from the agent's own answer in any version of A2A.

import type { InvocationStatus } from '#lib/api/invocations';

export interface Verdict {
  status: InvocationStatus;
  /** Public, so it never quotes the agent's address or answer. */
  errorMsg?: string;
}

export const SUCCESS: Verdict = { status: 'success' };

export const failure = (errorMsg: string): Verdict => ({ status: 'error', errorMsg });

const FAILED_STATES = ['failed', 'rejected', 'canceled', 'cancelled'];

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const member = (value: unknown, name: string): unknown => (isObject(value) ? value[name] : undefined);

/** The value of JSON text, or undefined for any other text. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What an answer, or one event of a stream, says of its task. Undefined if it gives no state. */
export function verdictOf(answer: unknown): Verdict | undefined {
  const isRpc = member(answer, 'jsonrpc') !== undefined;
  const error = isRpc && member(answer, 'error');
  if (error) {
    const code = member(error, 'code');
    return failure(`Agent returned a JSON-RPC error${Number.isInteger(code) ? ` (${code})` : ''}`);
  }
  const result = isRpc ? member(answer, 'result') : answer;
  const task = member(result, 'task') ?? member(result, 'statusUpdate') ?? result;
  const state = member(member(task, 'status'), 'state');
  if (typeof state !== 'string') return undefined;
  const name = state.toLowerCase().replace('task_state_', '');
  return FAILED_STATES.includes(name) ? failure(`Task ${name}`) : SUCCESS;
}
