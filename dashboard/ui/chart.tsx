import type { ComponentChildren } from 'preact';
import { compact, count, dateOf } from '../core/format.js';

const MAX_BARS = 30;
const HOUR_MS = 3_600_000;

interface Hourly {
  hour: number | string;
}

export interface Series<Point> {
  name: string;
  tone: 'accent' | 'good' | 'bad' | 'warn' | 'info';
  /** The figure for the hours of one bar. */
  of(points: Point[]): number;
}

export const sumOf =
  <Point,>(pick: (point: Point) => number) =>
  (points: Point[]): number =>
    points.reduce((sum, point) => sum + pick(point), 0);

/** The API leaves out quiet hours, and 30 days of hours are too many bars. */
function bucketsOf<Point extends Hourly>(points: Point[], hours: number) {
  const span = Math.ceil(hours / MAX_BARS);
  const length = Math.ceil(hours / span);
  const timed = points.map((point) => ({ point, hour: dateOf(point.hour).getTime() / HOUR_MS }));
  const end = Math.max(Math.floor(Date.now() / HOUR_MS), ...timed.map(({ hour }) => hour)) + 1;
  return Array.from({ length }, (_, index) => {
    const start = end - (length - index) * span;
    return {
      label: new Date(start * HOUR_MS).toLocaleString(
        'en',
        span === 1 ? { timeStyle: 'short', hourCycle: 'h23' } : { month: 'short', day: 'numeric' },
      ),
      start,
      points: timed.filter(({ hour }) => hour >= start && hour < start + span).map(({ point }) => point),
    };
  });
}

/** A top for the axis whose half is a round, whole number too. */
function ceilingOf(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return ([2, 4, 6, 8].find((step) => step * unit >= value) ?? 10) * unit;
}

interface ChartProps<Point> {
  points: Point[];
  hours: number;
  series: Series<Point>[];
  /** Side by side, for series that do not add up to a whole. */
  grouped?: boolean;
  empty: ComponentChildren;
}

export function Chart<Point extends Hourly>({ points, hours, series, grouped, empty }: ChartProps<Point>) {
  if (points.length === 0) return <>{empty}</>;
  const bars = bucketsOf(points, hours).map((bucket) => {
    const values = series.map(({ of }) => of(bucket.points));
    const text = series.map(({ name }, index) => `${name}: ${count(values[index])}`).join('\n');
    return {
      ...bucket,
      heights: values.map((value) => Math.max(value, 0)),
      text: `${bucket.label}\n${text}`,
    };
  });
  const top = ceilingOf(
    Math.max(...bars.flatMap(({ heights }) => (grouped ? heights : heights.reduce((a, b) => a + b)))),
  );
  return (
    <figure class="chart">
      <div class="axis" aria-hidden="true">
        <span>{compact(top)}</span>
        <span>{compact(top / 2)}</span>
        <span>0</span>
      </div>
      <div class={grouped ? 'bars grouped' : 'bars'}>
        {bars.map(({ start, label, heights, text }, place) => (
          <div key={start} role="img" aria-label={text} data-label={place % 6 === 2 ? label : undefined}>
            {series.map(({ name, tone }, index) => (
              <i key={name} class={tone} style={{ height: `${(100 * (heights[index] ?? 0)) / top}%` }} />
            ))}
          </div>
        ))}
      </div>
      <figcaption>
        {series.map(({ name, tone }) => (
          <span key={name}>
            <i class={tone} /> {name}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
