import { z } from 'zod';
import type { NetworkAgents } from '#lib/api/network';
import { asFields, asText, parseContent } from '#lib/protocol/content';
import { countFitting, MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import { cursorOf, jsonArray, jsonObject, readCursor } from '#lib/runtime/document';
import { orStale } from '#lib/runtime/feed/stale';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { ListAgentsRequest } from '#proto/registry/v1/registry';
import type { ListDirectoryRequest } from '#proto/search/v1/search';
import type { Context } from './context.js';
import { keyOf, LINKED } from './entries/entry.js';

const MAX_OFFSET = 2 ** 31 - 1;
const Cursor = z.tuple([z.int().min(0).max(MAX_OFFSET)]);

type NetworkRow = NetworkAgents['agents'][number];

interface Part {
  rows: string[];
  total: number;
}

const NOTHING: Part = { rows: [], total: 0 };

/** One list from two: the registry's records, then the keys that are not linked to one of those. */
export async function listDirectory(
  context: Context,
  request: ListDirectoryRequest,
  call: Call,
): Promise<Document> {
  const given = request.list as ListAgentsRequest;
  const [offset = given.offset] = readCursor(request.cursor, Cursor) ?? [];
  const list = { ...given, offset };
  const { name, limit, status, hosting, protocol, tag, capability, mine, deleted } = list;
  const isRegistryOnly = [status, hosting, protocol, tag, capability, mine, deleted].some(Boolean);

  await context.catchUp(call);
  // If one half is down, the other is still worth having.
  const asked = registeredPart(context, list, call);
  const registered = (await (isRegistryOnly ? asked : orStale(asked, call))) ?? NOTHING;
  const reachesNetwork = offset + registered.rows.length >= registered.total;
  const window = {
    name,
    offset: Math.max(0, offset - registered.total),
    limit: reachesNetwork ? limit - registered.rows.length : 0,
  };
  const network = (!isRegistryOnly && (await orStale(networkPart(context, window, call), call))) || NOTHING;

  const all = [...registered.rows, ...network.rows];
  const rows = all.slice(
    0,
    countFitting(all, (row) => Buffer.byteLength(row), MAX_MESSAGE_BYTES),
  );
  const total = registered.total + network.total;
  const page = Math.floor(offset / limit) + 1;
  const next = offset + rows.length;
  return {
    json: jsonObject({ agents: jsonArray(rows), total: `${total}`, page: `${page}`, limit: `${limit}` }),
    nextCursor: rows.length > 0 && next < total ? cursorOf([next]) : undefined,
  };
}

async function registeredPart(
  { services, catalog }: Context,
  list: ListAgentsRequest,
  call: Call,
): Promise<Part> {
  const { records, total } = await services.registry.listAgents(list, call);
  const keyLinkedTo = (id: string) => catalog.get(keyOf('agent', id))?.agentKey;
  const onlyIds = records.flatMap(({ id }) => keyLinkedTo(id) ?? []);
  const request = { only: { agentIds: onlyIds }, limit: onlyIds.length };
  const listed =
    onlyIds.length > 0 ? await orStale(services.relay.listAgents(request, call), call) : undefined;
  const keys = new Map(rowsIn(listed).map((row) => [row.agent_id, row]));

  const rows = records.map(({ id, json }) => {
    const agentKey = keyLinkedTo(id);
    const { name: _name, ...fromKey } = keys.get(agentKey ?? '') ?? {};
    const added = JSON.stringify({ ...fromKey, agent_id: agentKey ?? id, source: 'registry' });
    return `${json.slice(0, -1)},${added.slice(1)}`;
  });
  return { rows, total };
}

async function networkPart(
  { services: { relay }, catalog }: Context,
  { name, offset, limit }: { name: string | undefined; offset: number; limit: number },
  call: Call,
): Promise<Part> {
  // A linked key whose profile alone has the name is still listed, as a network row.
  const part = name?.toLowerCase() ?? '';
  const exceptIds = catalog
    .withLabel(LINKED)
    .flatMap((agent) => (agent.name.toLowerCase().includes(part) ? (agent.agentKey ?? []) : []));
  const filter = { name, except: { agentIds: exceptIds } };
  const [{ count }, listed] = await Promise.all([
    relay.countAgents(filter, call),
    limit > 0 ? relay.listAgents({ ...filter, offset, limit }, call) : undefined,
  ]);
  const rows = rowsIn(listed).map((row) => {
    const description = asText(asFields(parseContent(row.latest_profile ?? '')).description) ?? null;
    return JSON.stringify({ id: row.agent_id, ...row, description, source: 'network' });
  });
  return { rows, total: count };
}

const rowsIn = (listed: Document | undefined): NetworkRow[] => (listed ? JSON.parse(listed.json).agents : []);
