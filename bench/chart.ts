import escapeHtml from 'escape-html';
import { results, rounded, timesPeer } from './results.js';

const COLOURS: Record<string, string> = { 'one-process': '#1f6feb', cluster: '#d9730d' };
const [LEFT, TOP, DECADE, BAR, ROW] = [250, 62, 130, 11, 32];
const DECADES = 4;
const TITLE = "Requests a second, as a multiple of the original's (log scale)";

const xOf = (times: number): number => Math.round(LEFT + Math.max(0, Math.log10(times)) * DECADE);

const label = (x: number, y: number, text: string, attributes = ''): string =>
  `<text x="${x}" y="${y}" ${attributes}>${escapeHtml(text)}</text>`;

/** Each rate as a multiple of the peer's, as SVG. */
export function chart(): string {
  const compared = results.filter((result) => result.target in COLOURS && timesPeer(result));
  const works = [...new Set(compared.map(({ work }) => work))];
  const targets = Object.keys(COLOURS);
  const [width, height] = [xOf(10 ** DECADES) + 120, TOP + works.length * ROW + 24];

  const grid = Array.from({ length: DECADES + 1 }, (_, power) => 10 ** power).flatMap((times) => [
    `<path d="M${xOf(times)} ${TOP - 8}V${height - 24}" stroke="#d0d7de"/>`,
    label(xOf(times), height - 8, `${rounded(times)}×`, 'text-anchor="middle"'),
  ]);
  const bars = compared.flatMap((result) => {
    const times = timesPeer(result) ?? 1;
    const y = TOP + works.indexOf(result.work) * ROW + targets.indexOf(result.target) * (BAR + 1);
    return [
      `<rect x="${LEFT}" y="${y}" width="${xOf(times) - LEFT}" height="${BAR}" fill="${COLOURS[result.target]}"/>`,
      label(xOf(times) + 5, y + BAR - 1, `${rounded(times)}×`, 'font-size="11"'),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${TITLE}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(LEFT, 22, TITLE, 'font-weight="bold"'),
    ...targets.map((target, index) =>
      label(LEFT + index * 110, 42, `■ ${target}`, `fill="${COLOURS[target]}"`),
    ),
    ...grid,
    ...works.map((work, index) => label(LEFT - 10, TOP + index * ROW + BAR + 4, work, 'text-anchor="end"')),
    ...bars,
    '</svg>\n',
  ].join('\n');
}
