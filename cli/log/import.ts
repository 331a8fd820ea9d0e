import { type BatchResults, type LogInfo, MAX_BATCH_EVENTS } from '#lib/api/events';
import { asFields, asNumber, asText, digitsToNumber, isShallow } from '#lib/protocol/content';
import { Kind } from '#lib/protocol/kinds';
import { sameHash } from '#lib/protocol/merkle';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { SetupError } from '#lib/runtime/refusal';
import type { Session } from '../client/session.js';
import { fetchCheckpoint, progress, readCheckpoint, type SignedCheckpoint } from './hall-log.js';
import { importRegistry } from './import-registry.js';
import { Report } from './report.js';
import { type Item, readFile, readRelay } from './sources.js';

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
  if (source) {
    const items = /^https?:\/\//i.test(source) ? readRelay(source) : readFile(source);
    const first = await items.next();
    const all = (async function* () {
      if (!first.done) yield first.value;
      yield* items;
    })();
    const note = asText(asFields(first.value?.value).checkpoint);
    if (note) await restore(session, all, readCheckpoint(note, "The export's checkpoint"), report);
    else await send(session, await byCreation(all), report);
  }
  await session.hall.http.request('POST', '/v1/admin/import/finish', { repeatable: true });
  report.finish();
}

/** Our own export: every entry goes back to its place and time, or nothing after it can. */
async function restore(
  session: Session,
  items: AsyncIterable<Item>,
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
  const stuck = 'Run the import again with a sound file, or give up with `guildhall import --finish`.';
  await send(session, items, report, { stopsAtRefusal: true });
  if (report.refused > 0) throw new SetupError(`The restore stopped at that entry. ${stuck}`);
  const { size, root } = await fetchCheckpoint(http);
  if (report.imported < exported.size || (size === exported.size && !sameHash(root, exported.root))) {
    throw new SetupError(
      `The ${report.imported} entries of the file are not the ${exported.size} that its checkpoint covers. ${stuck}`,
    );
  }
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
