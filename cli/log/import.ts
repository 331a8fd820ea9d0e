import { type BatchResults, type LogInfo, MAX_BATCH_EVENTS } from '#lib/api/events';
import { asFields, asNumber, asText, digitsToNumber, isShallow } from '#lib/protocol/content';
import { Kind } from '#lib/protocol/kinds';
import { sameHash, TreeHasher } from '#lib/protocol/merkle';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { messageOf, SetupError } from '#lib/runtime/refusal';
import type { Session } from '../client/session.js';
import { progress, readCheckpoint, type SignedCheckpoint } from './hall-log.js';
import { importRegistry } from './import-registry.js';
import { leafOf, readEntry } from './replay.js';
import { Report } from './report.js';
import { type Item, readFile, readRelay, withFile } from './sources.js';

const MAX_BATCH_BYTES = MAX_MESSAGE_BYTES - 2 * MAX_BATCH_EVENTS;

interface Options {
  registry?: string;
  finish?: boolean;
}

export async function importInto(
  session: Session,
  source: string | undefined,
  { registry, finish }: Options,
): Promise<void> {
  if ([source, registry, finish].filter(Boolean).length !== 1)
    throw new SetupError('Give one of: a source, --registry URL, --finish.');
  if (registry) return importRegistry(session, registry);
  const report = new Report(session, 'events');
  if (source && /^https?:\/\//i.test(source))
    await send(session, await byCreation(readRelay(source)), report);
  else if (source) await withFile(source, (path) => importFile(session, path, report));
  await session.hall.http.request('POST', '/v1/admin/import/finish', { repeatable: true });
  report.finish();
}

async function importFile(session: Session, path: string, report: Report): Promise<void> {
  const items = readFile(path);
  const first = await items.next();
  await items.return(undefined);
  // Going on would report success, and end any interrupted import.
  if (first.done) throw new SetupError('Nothing was imported: the source holds no events.');
  const note = asText(asFields(first.value.value).checkpoint);
  if (note) return restore(session, path, readCheckpoint(note, "The export's checkpoint"), report);
  return send(session, await byCreation(readFile(path)), report);
}

/** Our own export: every entry goes back to its place and time, or nothing after it can. */
async function restore(
  session: Session,
  path: string,
  exported: SignedCheckpoint,
  report: Report,
): Promise<void> {
  const { http } = session.hall;
  const info = await http.request<LogInfo>('GET', '/api/log/info');
  if (info.operator_agent_id !== exported.operator || info.treasury_agent_id !== exported.treasury) {
    throw new SetupError(
      `This export has the operator ${exported.operator} and the treasury ${exported.treasury}. ` +
        'Start an empty hall with the same OPERATOR_KEY and TREASURY_AGENT_ID, or its balances would differ.',
    );
  }
  await checkExport(path, exported);
  await send(session, readFile(path), report, { stopsAtRefusal: true });
  if (report.refused === 0) return;
  throw new SetupError(
    'The restore stopped at that entry. Run it again with a sound file, or give up with `guildhall import --finish`.',
  );
}

/** What is stored is permanent, so the whole file is held to its checkpoint before any of it is sent. */
async function checkExport(path: string, { size, root }: SignedCheckpoint): Promise<void> {
  const tree = new TreeHasher();
  for await (const { place, value } of readFile(path)) {
    try {
      tree.add(leafOf(readEntry(value, tree.size + 1)));
    } catch (error) {
      throw new SetupError(`Nothing was imported. At ${place}, ${messageOf(error)}.`);
    }
  }
  if (tree.size === size && sameHash(tree.root, root)) return;
  throw new SetupError(
    `Nothing was imported. The ${tree.size} entries of the file are not the ${size} that its checkpoint covers.`,
  );
}

/** Within one second, a task's steps go in the order of their kinds, and a revocation after what it names. */
async function byCreation(items: AsyncIterable<Item>): Promise<Item[]> {
  const number = (value: unknown) => asNumber(digitsToNumber(value), 0, Number.MAX_SAFE_INTEGER) ?? 0;
  const keyed: (Item & { time: number; rank: number })[] = [];
  for await (const { place, value } of items) {
    const { seq, received_at, ...event } = asFields(value);
    const rank = event.kind === Kind.revoke ? Number.MAX_SAFE_INTEGER : number(event.kind);
    keyed.push({ place, value: value === undefined ? value : event, time: number(event.created_at), rank });
  }
  return keyed.sort((a, b) => a.time - b.time || a.rank - b.rank);
}

async function send(
  session: Session,
  items: AsyncIterable<Item> | Item[],
  report: Report,
  { stopsAtRefusal = false } = {},
): Promise<void> {
  const tell = progress(
    (line) => session.note(line),
    'Imported',
    Array.isArray(items) ? items.length : undefined,
  );
  let batch: Item[] = [];
  let bytes = 0;
  const isStopped = () => stopsAtRefusal && report.refused > 0;

  async function flush(): Promise<void> {
    if (batch.length === 0) return;
    const body = batch.map(({ value }) => value);
    const { results } = await session.hall.http.request<BatchResults>('POST', '/v1/admin/import/events', {
      body,
      repeatable: true,
    });
    for (const [index, { place }] of batch.entries()) {
      if (!isStopped()) report.add(place, results[index]?.detail);
    }
    [batch, bytes] = [[], 0];
    tell(report.imported);
  }

  for await (const item of items) {
    const size =
      item.value !== undefined && isShallow(item.value)
        ? Buffer.byteLength(JSON.stringify(item.value))
        : undefined;
    if (batch.length === MAX_BATCH_EVENTS || bytes + (size ?? 0) > MAX_BATCH_BYTES) await flush();
    if (size === undefined || size > MAX_BATCH_BYTES) {
      report.add(item.place, size ? 'far too large for an event' : 'not an event in JSON');
    } else {
      batch.push(item);
      bytes += size;
    }
    if (isStopped()) return;
  }
  await flush();
}
