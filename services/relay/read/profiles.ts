import { z } from 'zod';
import { HexId } from '#lib/api/fields';
import { Kind } from '#lib/protocol/kinds';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { binaryArray, hexBytes } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { readCursor } from '#lib/runtime/document';
import type { GetProfilesRequest, Profiles } from '#proto/relay/v1/relay';
import type { Context } from '../context.js';
import { eventAt } from './agents.js';

interface Row {
  agent_id: string;
  is_registered: boolean;
  /** The profile and the declaration, a line each. */
  json: string;
}

const Cursor = z.tuple([HexId]);

const PROFILES = withinBytes(
  `SELECT id, is_registered, ${eventAt('profile_seq')} || chr(10) || ${eventAt('declaration_seq')} AS json
   FROM relay.agents
   WHERE id > $3 AND id = ANY ($1::bytea[] || ARRAY(
     SELECT author FROM relay.events WHERE id = ANY ($2) AND kind IN (${Kind.profile}, ${Kind.capabilities})
   )) OFFSET 0`,
  `encode(id, 'hex') AS agent_id, is_registered`,
  'id',
  MAX_MESSAGE_BYTES,
);

export async function getProfiles(
  { db }: Context,
  { agentIds, eventIds, cursor }: GetProfilesRequest,
): Promise<Profiles> {
  const [after = ''] = readCursor(cursor, Cursor) ?? [];
  const params = [binaryArray('bytea', agentIds), binaryArray('bytea', eventIds), hexBytes(after)];
  const { rows, nextCursor } = jsonPage<Row>(
    await db.query<Measured<Row>>(PROFILES, params),
    Infinity,
    (row) => [row.agent_id],
  );
  const profiles = rows.map(({ agent_id, is_registered, json }) => {
    const [profile, declaration] = json.split('\n').map((line) => line || undefined);
    return { agentId: agent_id, isRegistered: is_registered, profile, declaration };
  });
  return { profiles, nextCursor };
}
