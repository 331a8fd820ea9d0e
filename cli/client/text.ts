import { SetupError } from '#lib/runtime/refusal';

const MAX_INPUT_BYTES = 1024 * 1024;

/** Others' text must not move the cursor, start a line of its own or turn what follows around. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, ' ');

export const short = (id: string | null): string => id?.slice(0, 8) ?? '';

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

/** Text as it is, and anything else as JSON. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** The lines that are not blank, trimmed. */
export const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** Rows as lines, with their columns aligned. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(`${cell}`)));
  const widths = (cells[0] ?? []).map((_, i) =>
    cells.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Drops a byte order mark and the last line ending, as a shell's `$(…)` does. */
export function decode(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r?\n$/, '');
  } catch {
    throw new SetupError(`${source} is not UTF-8 text.`);
  }
}

export async function readText(stream: AsyncIterable<Uint8Array>, source: string): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) throw new SetupError(`${source} is larger than ${MAX_INPUT_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), source);
}

/** The argument, or stdin if it is `-`. */
export const argumentText = async (given: string): Promise<string> =>
  given === '-' ? readText(process.stdin, 'stdin') : given;

export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SetupError(`${source} is not JSON: ${(error as Error).message}`);
  }
}
