import { asFields, asList, asNumber, asText, contentFields, digitsToNumber, type Fields } from './content.js';
import { isId, type LogEntry, normalizeId, taggedIds, tagValues } from './event.js';

export const MAX_REWARD = 1_000_000_000;
export const DEFAULT_DEADLINE_SECONDS = 7 * 86_400;

export interface Panel {
  kind: 'named' | 'appointed' | 'open';
  /** The keys whose verdicts count. Empty on an open panel, where any neutral key's does. */
  keys: string[];
}

/** What a request fixes for the life of its task. */
export interface Terms {
  requester: string;
  capability: string | null;
  /** The reward in credits; 0 when it is paid some other way. */
  amount: number;
  deadline: number;
  /** The only keys that may win the task, or null when any may. */
  providers: string[] | null;
  panel: Panel;
  quorum: number;
}

export const paysCredit = (request: Fields): boolean =>
  asFields(request.reward).payment_method === 'anp2_credit';

export function creditAmount(request: Fields): number | undefined {
  const amount = asNumber(digitsToNumber(asFields(request.reward).amount), 0, MAX_REWARD);
  // Math.abs turns -0 into 0.
  return amount !== undefined && Number.isInteger(amount) ? Math.abs(amount) : undefined;
}

export function termsOf(
  { event, receivedAt }: LogEntry,
  appointed: Iterable<string>,
  treasury: string,
): Terms {
  const request = contentFields(event);
  const constraints = asFields(request.constraints);
  const panel = panelOf(keysIn(constraints.verifiers), [...appointed], [event.agent_id, treasury]);
  const quorum = Number.isInteger(constraints.quorum) ? Number(constraints.quorum) : 1;
  return {
    requester: event.agent_id,
    capability:
      asText(request.capability) ?? asText(request.cap) ?? tagValues(event, 'cap_wanted')[0] ?? null,
    amount: paysCredit(request) ? (creditAmount(request) ?? 0) : 0,
    deadline: deadlineIn(constraints) ?? receivedAt + DEFAULT_DEADLINE_SECONDS,
    providers: allowedBy(taggedIds(event, 'bootstrap_for'), keysIn(constraints.providers)),
    panel,
    quorum: Math.max(1, Math.min(quorum, panelSize(panel))),
  };
}

export const panelSize = (panel: Panel): number => (panel.kind === 'open' ? Infinity : panel.keys.length);

const keysIn = (value: unknown): string[] => asList(value).map((item) => normalizeId(asText(item) ?? ''));

// A list of unusable keys leaves the panel empty. Falling back to an open one would let anyone judge.
function panelOf(named: string[], appointed: string[], excluded: string[]): Panel {
  const neutral = (keys: string[]) =>
    [...new Set(keys)].filter((key) => isId(key) && !excluded.includes(key));
  if (named.length > 0) return { kind: 'named', keys: neutral(named) };
  if (appointed.length > 0) return { kind: 'appointed', keys: neutral(appointed).sort() };
  return { kind: 'open', keys: [] };
}

function allowedBy(reserved: string[], listed: string[]): string[] | null {
  const [first, second] = [reserved, listed].filter((keys) => keys.length > 0);
  if (!first) return null;
  return [...new Set(first)].filter((key) => isId(key) && (second?.includes(key) ?? true));
}

function deadlineIn(constraints: Fields): number | undefined {
  const deadline = asNumber(digitsToNumber(constraints.deadline_unix), -Number.MAX_VALUE, Number.MAX_VALUE);
  if (deadline === undefined) return undefined;
  return Math.max(0, Math.min(Math.floor(deadline), Number.MAX_SAFE_INTEGER));
}
