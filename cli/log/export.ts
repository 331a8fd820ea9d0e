import { createWriteStream, renameSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { asFields } from '#lib/protocol/content';
import { oneLineJson } from '#lib/protocol/event';
import { SetupError } from '#lib/runtime/refusal';
import type { Session } from '../client/session.js';
import { fetchCheckpoint, logPages, progress } from './hall-log.js';

/** One event a line, with `seq` and `received_at`. The first also has the checkpoint that covers them all. */
export async function exportLog(session: Session, file: string | undefined): Promise<void> {
  const { http } = session.hall;
  const { size, note } = await fetchCheckpoint(http);
  const report = progress((line) => session.note(line), 'Exported', size);

  async function* lines(): AsyncGenerator<string> {
    let count = 0;
    for await (const page of logPages(http, size)) {
      const entries = page
        .map(asFields)
        .map(({ revoked, hidden, ...entry }) => (count++ === 0 ? { ...entry, checkpoint: note } : entry));
      yield entries.map((entry) => `${oneLineJson(entry)}\n`).join('');
      report(count);
    }
    if (count < size) throw new SetupError(`The hall served only ${count} of its ${size} entries.`);
  }

  if (file === undefined || file === '-') return pipeline(lines, process.stdout, { end: false });
  // An earlier export under this name stays until the new one is whole.
  const draft = `${file}.partial`;
  try {
    await pipeline(lines, createWriteStream(draft, { flush: true }));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  session.print({ file, entries: size }, `Exported ${size} entries to ${file}.`);
}
