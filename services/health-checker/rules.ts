// What a probe's result means, and when the next is due. No I/O.

import type { CheckStatus } from '#lib/api/health';
import type { Health } from '#lib/api/registry-feed';

const FAILURES_TO_GO_DOWN = 3;
const MAX_RECHECK_MS = 5000;

export interface Standing {
  state: Health;
  /** Failed checks in a row, counted only until they confirm that the agent is down. */
  failures: number;
}

/** Without an expected status, any answer under 500 shows that something is there: most agents refuse a GET. */
export function judge(httpStatus: number, expected: number | null, isSlow: boolean): CheckStatus {
  if (expected === null ? httpStatus >= 500 : httpStatus !== expected) return 'down';
  const isSuccess = expected !== null || httpStatus < 300;
  return isSuccess && isSlow ? 'degraded' : 'up';
}

export function standingAfter({ state, failures }: Standing, check: CheckStatus): Standing {
  if (check !== 'down') return { state: check, failures: 0 };
  if (failures + 1 < FAILURES_TO_GO_DOWN) return { state, failures: failures + 1 };
  return { state: 'down', failures: FAILURES_TO_GO_DOWN };
}

/** From the start of one probe to the start of the next. A failure in doubt is checked again soon. */
export function waitAfter({ state, failures }: Standing, intervalMs: number): number {
  const isInDoubt = failures > 0 && state !== 'down';
  return isInDoubt ? Math.min(MAX_RECHECK_MS, intervalMs / 10) : intervalMs;
}
