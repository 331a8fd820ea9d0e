import { preview } from '#lib/protocol/content';
import { dateOf, fromNow, NOTHING, words } from '../core/format.js';

const MAX_SHOWN_CHARS = 20_000;

const TONES = {
  good: 'active up success delivered passed paid verified live',
  warn: 'degraded timeout pending paused disputed reconnecting open',
  bad: 'down error failed revoked disabled hidden deleted unverified',
  info: 'accepted completed admin',
};

export const toneOf = (state: string): string =>
  Object.entries(TONES).find(([, states]) => states.split(' ').includes(state))?.[0] ?? '';

export const Badge = ({ state }: { state: string }) => (
  <span class={`badge ${toneOf(state)}`}>{words(state)}</span>
);

export function Tags({ of, max = 20 }: { of: string[]; max?: number }) {
  if (of.length === 0) return <>{NOTHING}</>;
  return (
    <span class="tags">
      {of.slice(0, max).map((tag) => (
        <span key={tag}>{preview(tag, 80)}</span>
      ))}
      {of.length > max && <span>+{of.length - max}</span>}
    </span>
  );
}

export function Time({ at }: { at: number | string | null | undefined }) {
  if (at === null || at === undefined) return <>{NOTHING}</>;
  const date = dateOf(at);
  // An author may claim a time that no calendar holds.
  if (Number.isNaN(date.getTime())) return <>{at}</>;
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {fromNow(date)}
    </time>
  );
}

/** An address that somebody supplied. It is a link only if it is http(s). */
export function WebLink({ url }: { url: string | null }) {
  if (!url || !/^https?:\/\//i.test(url)) return <>{url ?? NOTHING}</>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer nofollow">
      {url}
    </a>
  );
}

export function Code({ value }: { value: unknown }) {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  const shown = preview(text, MAX_SHOWN_CHARS);
  return <pre>{shown === text ? text : `${shown}\n… cut here; the API has the rest`}</pre>;
}
