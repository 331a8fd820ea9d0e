import type { ComponentChildren } from 'preact';
import { asText, contentFields, preview } from '#lib/protocol/content';
import { type SignedEvent, taggedIds } from '#lib/protocol/event';
import { Kind } from '#lib/protocol/kinds';
import { shortId } from '../core/format.js';
import { linkTo } from '../core/router.js';
import { Named, Table } from '../ui/table.js';
import { Time } from '../ui/text.js';
import { Key } from './key.js';

const SUMMARY_CHARS = 160;

export const KIND_NAMES = new Map<number, string>(
  Object.entries(Kind).map(([name, kind]) => [
    kind,
    name
      .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
      .replace(/^./, (letter) => letter.toUpperCase()),
  ]),
);

export const kindName = (kind: number): string => KIND_NAMES.get(kind) ?? `Kind ${kind}`;

/** The fields that say most about an event of each common kind. */
const TELLING: Record<number, string[]> = {
  [Kind.profile]: ['name', 'description'],
  [Kind.vote]: ['reason'],
  [Kind.flag]: ['category', 'reason'],
  [Kind.request]: ['capability', 'input'],
  [Kind.accept]: [],
  [Kind.result]: ['output'],
  [Kind.verdict]: ['verdict'],
  [Kind.payment]: ['disposition'],
  [Kind.cancel]: ['reason'],
  [Kind.appointment]: ['role', 'agent_id'],
};

function summaryOf(event: SignedEvent): string {
  if (event.kind === Kind.directMessage) return 'Encrypted';
  const names = TELLING[event.kind];
  if (!names) return event.content;
  const fields = contentFields(event);
  const told = names.flatMap((name) => asText(fields[name]) ?? []).join(' · ');
  const [subject] = taggedIds(event, 'e');
  return told || (subject ? `About ${shortId(subject)}` : event.content);
}

export const EventTable = ({ events, empty }: { events: SignedEvent[]; empty: ComponentChildren }) => (
  <Table
    rows={events}
    keyOf={({ id }) => id}
    empty={empty}
    columns={[
      {
        title: 'Event',
        cell: (event) => (
          <Named
            name={kindName(event.kind)}
            href={linkTo(`events/${event.id}`)}
            note={preview(summaryOf(event), SUMMARY_CHARS)}
          />
        ),
      },
      { title: 'Author', cell: ({ agent_id }) => <Key id={agent_id} /> },
      { title: 'Written', numeric: true, cell: ({ created_at }) => <Time at={created_at} /> },
    ]}
  />
);
