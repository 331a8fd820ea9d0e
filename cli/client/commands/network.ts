import { SetupError } from '#lib/runtime/refusal';
import { type EntryType, Kind, type SearchFilter } from '../../../sdk/typescript/src/index.js';
import type { Session } from '../session.js';
import { argumentText, clipped, short, table } from '../text.js';

const KIND_NAMES = new Map(Object.entries(Kind).map(([name, kind]) => [kind as number, name]));

export async function post(session: Session, text: string, { topic }: { topic?: string[] }) {
  const content = await argumentText(text);
  // A pipe from a command that failed is empty, and the log is permanent.
  if (!content.trim()) throw new SetupError('There is no text to post.');
  const event = await session.member.post(content, topic);
  session.print(event, event.id);
}

interface TailOptions {
  topic?: string;
  kind?: number[];
  after?: number;
  count?: number;
}

export async function tail(session: Session, { topic, kind, after, count = Infinity }: TailOptions) {
  // The stream waits out any outage, so a wrong address has to be caught before it.
  const { head_seq } = await session.hall.info();
  if (count === 0) return;
  let printed = 0;
  for await (const { seq, event } of session.hall.stream({ topic, afterSeq: after ?? head_seq })) {
    if (kind && !kind.includes(event.kind)) continue;
    const name = KIND_NAMES.get(event.kind) ?? `kind ${event.kind}`;
    const line = `${seq}  ${short(event.agent_id)}  ${name.padEnd(12)}  ${clipped(event.content, 200)}`;
    session.print({ ...event, seq }, line);
    if (++printed === count) return;
  }
}

interface SearchOptions extends Pick<SearchFilter, 'capability' | 'tag' | 'healthy' | 'limit'> {
  type?: EntryType;
  minTrust?: number;
  minTasks?: number;
}

export async function search(session: Session, words: string[], options: SearchOptions) {
  const { type, capability, tag, healthy, limit, minTrust: min_trust, minTasks: min_tasks } = options;
  const filter = { type: type && [type], capability, tag, healthy, limit, min_trust, min_tasks };
  const found = await session.hall.search(words.join(' '), filter);
  const rows = found.results.map(({ type, id, name, health, description }) => [
    clipped(name, 30),
    type,
    health,
    id,
    clipped(description, 80),
  ]);
  session.print(found, ...table(rows));
  if (rows.length === 0) session.note('Nothing matches.');
}
