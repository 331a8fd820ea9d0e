import type { Check } from '#lib/api/health';
import { dateOf, duration } from '../core/format.js';
import { toneOf } from '../ui/text.js';

export const SHOWN_CHECKS = 24;

/** The latest checks, oldest on the left. */
export function CheckDots({ checks }: { checks: Check[] }) {
  const shown = checks.slice(0, SHOWN_CHECKS);
  const up = shown.filter(({ status }) => status === 'up').length;
  return (
    <span class="dots" role="img" aria-label={`${up} of the last ${shown.length} checks were up`}>
      {Array.from({ length: SHOWN_CHECKS }, (_, index) => {
        const check = shown[SHOWN_CHECKS - 1 - index];
        if (!check) return <i key={index} />;
        const result = check.error_msg ?? duration(check.latency_ms);
        return (
          <i
            key={index}
            class={toneOf(check.status)}
            title={`${dateOf(check.checked_at).toLocaleString()}: ${check.status}, ${result}`}
          />
        );
      })}
    </span>
  );
}
