import type { CreatedMcpServer } from '#lib/api/registry-mcp';
import { only, type Transaction } from '#lib/runtime/database/database';
import { document } from '#lib/runtime/document';
import { authorise, owns } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Document } from '#proto/common/v1/common';
import type { CreateRequest } from '#proto/registry/v1/registry';
import { audit, eventOf } from '../audit.js';
import type { Context } from '../context.js';
import { readStorable } from '../input.js';
import { freeIds, inserting } from '../store/create.js';
import { save } from '../store/save.js';
import { creation, update } from './change.js';
import { mcpKind } from './kind.js';
import type { McpRecord } from './record.js';
import { readServerJson } from './server-json.js';
import { putVersions, supersedes } from './versions.js';

const MAX_VERSIONS = 1000;

type Imported = ReturnType<typeof readServerJson>;

/** A server has one record, which follows its latest version. The first to import a name owns it. */
export async function importServer(
  context: Context,
  { body, via }: CreateRequest,
  call: Call,
): Promise<Document> {
  authorise(call, 'write');
  const imported = readServerJson(readStorable(body));
  const { server, fields } = imported;
  const { id, name } = await inserting(context, async (tx) => {
    const [known] = await tx.query<{ id: string }>(
      'SELECT id FROM registry.mcp_servers WHERE registry_name = $1',
      [server.name],
    );
    if (known) return addVersion(context, tx, await context.mcpServers.lock(tx, known.id), imported, call);
    const change = creation(call, only(await freeIds(tx, mcpKind, [fields.name])), fields, via);
    await Promise.all([
      putVersions(tx, [{ record: change.after, server }]),
      save(context, tx, mcpKind, [change]),
    ]);
    return change.after;
  });
  return document<CreatedMcpServer>({ id, name });
}

async function addVersion(
  context: Context,
  tx: Transaction,
  before: McpRecord,
  { server, fields }: Imported,
  call: Call,
): Promise<McpRecord> {
  if (!owns(call, before)) throw new Refusal(403, `name: ${server.name} belongs to someone else`);
  const { others } = only(
    await tx.query<{ others: number }>(
      'SELECT count(*) AS others FROM registry.mcp_versions WHERE name = $1 AND version <> $2',
      [server.name, server.version],
    ),
  );
  if (others >= MAX_VERSIONS) throw new Refusal(409, `a server may have up to ${MAX_VERSIONS} versions`);

  const isLatest = supersedes(server.version, before.version ?? '');
  const [change] = update(call, before, { ...(isLatest && fields), status: 'active' });
  const record = change?.after ?? before;
  await putVersions(tx, [{ record, server }]);
  const state = { name: before.name, status: before.status };
  if (change) await save(context, tx, mcpKind, [change]);
  else
    await audit(context, tx, [
      eventOf(call, 'mcp.update', before.id, state, { ...state, imported: server.version }),
    ]);
  return record;
}
