// What an admin has the hall do with the operator key. Each act is an ordinary signed event in the log.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { HexId } from '#lib/api/fields';
import { Announcement, type Appointed, type Appointments } from '#lib/api/moderation';
import { ROLES } from '#lib/protocol/appointment';
import { Kind } from '#lib/protocol/kinds';
import { createEvent } from '#lib/protocol/signing';
import { only } from '#lib/runtime/database/database';
import { hexBytes } from '#lib/runtime/database/params';
import { document, pageOf, readCursor } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { authorise } from '#lib/runtime/principal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Body, Document, PageRequest, Text } from '#proto/common/v1/common';
import type { AppointRequest } from '#proto/relay/v1/community';
import type { Context } from '../context.js';
import { candidateOf } from '../publish/inspect.js';

const Role = z.enum(ROLES);
const Cursor = z.tuple([Role, HexId]);

/** Returns the event's id. The nonce makes a repeat within one second a new event. */
export async function publishAsOperator(
  { operator, append }: Context,
  kind: number,
  content: object,
  tags: string[][] = [],
): Promise<string> {
  const event = createEvent(operator, {
    kind,
    tags,
    content: JSON.stringify({ ...content, nonce: randomUUID() }),
  });
  await append([candidateOf(event, 0)]);
  return event.id;
}

export async function appoint(
  context: Context,
  { role, agentId, active }: AppointRequest,
  call: Call,
): Promise<Document> {
  authorise(call, 'admin');
  const appointment = { role: Role.parse(role), agent_id: agentId, active };
  return document<Appointed>({
    ...appointment,
    event_id: await publishAsOperator(context, Kind.appointment, appointment),
  });
}

export async function listAppointments({ db }: Context, { limit, cursor }: PageRequest): Promise<Document> {
  const [role = '', agentId = ''] = readCursor(cursor, Cursor) ?? [];
  const fetched = await db.query<Appointments['appointments'][number]>(
    `SELECT role, encode(agent, 'hex') AS agent_id, seq FROM (
       SELECT DISTINCT ON (role, agent) * FROM relay.appointments WHERE (role, agent) > ($1, $2) ORDER BY role, agent, seq DESC
     ) latest WHERE active ORDER BY role, agent LIMIT $3`,
    [role, hexBytes(agentId), limit + 1],
  );
  const { rows, nextCursor } = pageOf(fetched, limit, (row) => [row.role, row.agent_id]);
  return document<Appointments>({ appointments: rows }, nextCursor);
}

export async function getAnnouncement({ db }: Context): Promise<Text> {
  return {
    text: only(
      await db.query<{ markdown: Buffer }>('SELECT markdown FROM relay.announcement'),
    ).markdown.toString(),
  };
}

export async function setAnnouncement({ db }: Context, { body }: Body, call: Call): Promise<Document> {
  authorise(call, 'admin');
  const announcement = readBody(Announcement, body);
  await db.query('UPDATE relay.announcement SET markdown = $1', [Buffer.from(announcement.markdown)]);
  return document(announcement);
}
