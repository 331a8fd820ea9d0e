// What a few kinds change beside the log. Each statement runs after its event is stored, in the same
// commit, and is harmless when the event was a duplicate.

import { appointmentOf } from '#lib/protocol/appointment';
import { asText, contentFields } from '#lib/protocol/content';
import { isId, type SignedEvent, taggedIds, tagValues } from '#lib/protocol/event';
import { isSchemaKind, Kind } from '#lib/protocol/kinds';
import type { Statement } from '#lib/runtime/database/database';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { tagKey } from '../tag-keys.js';
import { DIRECTORY_KINDS, refreshDirectory } from './directory.js';
import type { Candidate } from './inspect.js';

type Effect = (event: SignedEvent, operator: string) => Statement[];

const describe: Effect = (event) => {
  const { name, discoverability } = contentFields(event);
  const sql =
    'INSERT INTO relay.profiles SELECT seq, $2, $3 FROM relay.events WHERE id = $1 ON CONFLICT DO NOTHING';
  const lowerName = Buffer.from(asText(name)?.toLowerCase() ?? '');
  return [{ sql, params: [hexBytes(event.id), lowerName, discoverability === 'invite_only'] }];
};

const declare: Effect = (event) => [
  {
    sql: `INSERT INTO relay.declared SELECT seq, unnest($2::bytea[]) FROM relay.events WHERE id = $1
      ON CONFLICT DO NOTHING`,
    params: [hexBytes(event.id), tagValues(event, 'cap').map((capability) => Buffer.from(capability))],
  },
];

// A flag hides if its author is the operator, or was a moderator when the flag arrived.
const mark: Effect = (event, operator) => [
  {
    sql: `INSERT INTO relay.marks
      SELECT seq, kind = ${Kind.flag}, id, author, unnest($2::bytea[]) FROM relay.events e
      WHERE id = $1 AND (kind = ${Kind.revoke} OR author = $3 OR (
        SELECT active FROM relay.appointments a
        WHERE a.role = 'moderator' AND a.agent = e.author AND a.seq < e.seq ORDER BY a.seq DESC LIMIT 1
      ))
      ON CONFLICT DO NOTHING`,
    params: [
      hexBytes(event.id),
      binaryArray('bytea', taggedIds(event, 'e').filter(isId)),
      hexBytes(operator),
    ],
  },
];

const appoint: Effect = (event, operator) => {
  const appointment = appointmentOf(event, operator);
  if (!appointment) return [];
  const sql = `INSERT INTO relay.appointments SELECT seq, $2, $3, $4 FROM relay.events WHERE id = $1
    ON CONFLICT DO NOTHING`;
  return [
    {
      sql,
      params: [hexBytes(event.id), appointment.role, hexBytes(appointment.agentId), appointment.active],
    },
  ];
};

const keepLatest: Effect = (event) => [
  {
    sql: `INSERT INTO relay.latest SELECT kind, author, $2, created_at, seq FROM relay.events WHERE id = $1
      ON CONFLICT (kind, author, subject) DO UPDATE SET created_at = excluded.created_at, seq = excluded.seq
      WHERE (latest.created_at, latest.seq) < (excluded.created_at, excluded.seq)`,
    params: [hexBytes(event.id), Buffer.from(event.kind === Kind.follow ? taggedIds(event, 'p').join() : '')],
  },
];

const useSchema: Effect = (event) => [
  {
    sql: 'INSERT INTO relay.schema_publishers SELECT $2, author FROM relay.events WHERE id = $1 ON CONFLICT DO NOTHING',
    params: [hexBytes(event.id), hexBytes(tagKey('schema', tagValues(event, 's').join()))],
  },
];

const EFFECTS: Record<number, Effect> = {
  [Kind.profile]: describe,
  [Kind.capabilities]: declare,
  [Kind.flag]: mark,
  [Kind.revoke]: mark,
  [Kind.appointment]: appoint,
  [Kind.follow]: keepLatest,
  [Kind.relay]: keepLatest,
};

export function effectsOf(events: Candidate[], operator: string): Statement[] {
  const effects = events.flatMap(
    ({ kind, json }) => (isSchemaKind(kind) ? useSchema : EFFECTS[kind])?.(JSON.parse(json), operator) ?? [],
  );
  const causes = events.filter(({ kind }) => DIRECTORY_KINDS.includes(kind)).map(({ id }) => id);
  return causes.length > 0 ? [...effects, ...refreshDirectory(causes)] : effects;
}
