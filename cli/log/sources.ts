// Where imported events come from.

import { createReadStream } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import split from 'split2';
import type { Stats } from '#lib/api/network';
import { asFields, asList, type Fields, parseContent } from '#lib/protocol/content';
import { SetupError } from '#lib/runtime/refusal';
import { Http } from '../../sdk/typescript/src/http.js';

const RELAY_PAGE = 1000;

export interface Item {
  /** Where it came from, for the report: "line 7". */
  place: string;
  /** Undefined if it is not JSON. */
  value: unknown;
}

/** A file is read more than once, so `-` is first copied from stdin to a temporary one. */
export async function withFile(source: string, use: (path: string) => Promise<void>): Promise<void> {
  if (source !== '-') return use(source);
  const folder = await mkdtemp(join(tmpdir(), 'guildhall-'));
  try {
    await writeFile(join(folder, 'stdin'), process.stdin);
    await use(join(folder, 'stdin'));
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function* linesOf(path: string): AsyncGenerator<string> {
  const bytes = Readable.toWeb(createReadStream(path));
  // A CR at the end of a chunk may be half of a CRLF.
  const lines = split(/\r?\n|\r(?!$)/);
  // A failure reaches the reader of `lines` too.
  pipeline(Readable.fromWeb(bytes.pipeThrough(new TextDecoderStream('utf-8', { fatal: true }))), lines).catch(
    () => {},
  );
  try {
    yield* lines;
  } catch (error) {
    throw error instanceof TypeError ? new SetupError(`${path} is not UTF-8 text. Save it as UTF-8.`) : error;
  }
}

/** JSON Lines, or one JSON array such as `GET /events` gives. */
export async function* readFile(path: string): AsyncGenerator<Item> {
  let number = 0;
  let isFirst = true;
  let array: string[] | undefined;
  for await (const line of linesOf(path)) {
    number++;
    if (line.trim() === '') continue;
    if (isFirst && line.trimStart().startsWith('[')) array = [];
    isFirst = false;
    if (array) array.push(line);
    else yield { place: `line ${number}`, value: parseContent(line) };
  }
  if (!array) return;
  const values = parseContent(array.join('\n'));
  if (values === undefined) throw new SetupError(`${path} starts like a JSON array, but is not valid JSON.`);
  yield* asList(values).map((value, index) => ({ place: `item ${index + 1}`, value }));
}

/**
 * Every event of an ANP2 relay. It has no cursor, so this steps back in time with `as_of`, which also brings
 * revoked and hidden events. Asking kind by kind brings those of the lobby.
 */
export async function* readRelay(url: string): AsyncGenerator<Item> {
  const http = new Http(url, {});
  const prefix = /\/api\/*$/.test(url) ? '/api' : '';
  const { by_kind, total_events } = await http.request<Stats>('GET', `${prefix}/stats`);
  const seen = new Set<unknown>();
  for (const kind of Object.keys(asFields(by_kind))) {
    for (let asOf = Number.MAX_SAFE_INTEGER, isFull = true; isFull; ) {
      const events: Fields[] = [];
      for await (const page of http.pages(`${prefix}/events`, {
        kinds: kind,
        as_of: asOf,
        limit: RELAY_PAGE,
      })) {
        events.push(...asList(page).map(asFields));
      }
      for (const event of events.filter(({ id }) => !seen.has(id) && seen.add(id)))
        yield { place: `event ${event.id}`, value: event };
      isFull = events.length === RELAY_PAGE;
      const oldest = Number(events.at(-1)?.created_at);
      asOf = oldest < asOf ? oldest : asOf - 1;
    }
  }
  if (seen.size < total_events) {
    throw new SetupError(
      `${url} holds ${total_events} events, but only ${seen.size} can be listed: over ${RELAY_PAGE} of a kind share one second. Import a dump of it.`,
    );
  }
}
