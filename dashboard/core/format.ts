export const NOTHING = '–';

type Figure = number | null | undefined;

const figure = (write: (value: number) => string) => (value: Figure) =>
  typeof value === 'number' ? write(value) : NOTHING;

export const count = figure((value) => value.toLocaleString('en', { maximumFractionDigits: 2 }));
export const compact = figure((value) => value.toLocaleString('en', { notation: 'compact' }));
export const signed = figure((value) => value.toLocaleString('en', { signDisplay: 'exceptZero' }));
export const percent = figure((value) => `${count(value)}%`);
export const duration = figure((ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${count(ms / 1000)} s`));

export const plural = (amount: number, noun: string): string =>
  `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const shortId = (id: string): string => id.slice(0, 8);

export const words = (name: string): string => name.replaceAll('_', ' ');

/** Reads Unix seconds, ISO 8601, or the registry's UTC time without a zone. */
export const dateOf = (time: number | string): Date =>
  new Date(typeof time === 'number' ? time * 1000 : time.replace(/^(\S+) (\S+)$/, '$1T$2Z'));

const UNITS = [
  ['year', 31_536_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });

export function fromNow(date: Date): string {
  const seconds = (date.getTime() - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (unit) return relative.format(Math.round(seconds / unit[1]), unit[0]);
  return seconds > 5 ? 'within a minute' : 'just now';
}
