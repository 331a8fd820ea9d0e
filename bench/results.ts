export interface Result {
  work: string;
  /** A way of running the hall, or `peer`. */
  target: string;
  scale: number;
  perSecond?: number;
  text: string;
}

export const results: Result[] = [];

export const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** How many times the peer's rate this is, if the peer did the same work. */
export function timesPeer({ work, scale, perSecond }: Result): number | undefined {
  const peer = results.find(
    (other) => other.target === 'peer' && other.work === work && other.scale === scale,
  );
  return perSecond && peer?.perSecond && perSecond / peer.perSecond;
}

/** How many times slower this is than the same work on the same target at the first scale. */
function slowdown(result: Result): number | undefined {
  const first = results.find(({ work, target }) => work === result.work && target === result.target);
  return first === result
    ? undefined
    : result.perSecond && first?.perSecond && first.perSecond / result.perSecond;
}

/** Prints a result, and keeps it. Peers are measured first, so that a line can give its ratio. */
export function record(result: Result): void {
  results.push(result);
  const { target, work, perSecond, text } = result;
  const [gain, loss] = [target !== 'peer' && timesPeer(result), slowdown(result)];
  const figures = [
    perSecond !== undefined && `${rounded(perSecond)}/s`.padStart(9),
    text.trim(),
    gain && `${rounded(gain)}× the peer`,
    loss && `${loss.toFixed(2)}× the time at the first scale`,
  ];
  console.log(`${target.padEnd(12)} ${work.padEnd(44)} ${figures.filter(Boolean).join('  ')}`);
}
