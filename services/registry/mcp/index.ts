import {
  type CreatedMcpServer,
  McpServerChanges,
  NewMcpServer,
  RestoredMcpServer,
} from '#lib/api/registry-mcp';
import { document } from '#lib/runtime/document';
import { authorise, authoriseOwner } from '#lib/runtime/principal';
import { eventOf } from '../audit.js';
import { type Context, type Methods, OK } from '../context.js';
import { readFields } from '../input.js';
import { creator, inserting } from '../store/create.js';
import { changedFields, isUser, reassignment } from '../store/edit.js';
import { save } from '../store/save.js';
import { listing, masked, ownerOf, presenter } from '../store/show.js';
import { creation, update } from './change.js';
import { importServer } from './import.js';
import { mcpKind } from './kind.js';
import { type McpRecord, viewOf } from './record.js';
import { getVersion, listVersions } from './versions.js';

export function mcpMethods(context: Context) {
  const { mcpServers, db } = context;
  const present = presenter(viewOf);
  const create = creator(context, mcpKind);

  return {
    getMcpServer: async ({ id }, call) => ({ json: present(await mcpServers.get(id), call) }),
    listMcpVersions: (request) => listVersions(db, request),
    getMcpVersion: (request) => getVersion(db, request),
    importMcpServer: (request, call) => importServer(context, request, call),

    async listMcpServers({ status = 'active', category, transport, mine, offset, limit }, call) {
      const state = status === 'all' ? { state: 'listed' } : { status };
      const filters = { ...state, category, transport, owner: ownerOf(mine, call) };
      return listing(await mcpServers.list({ filters, offset, limit }), present, call);
    },

    async createMcpServer({ body, via, once }, call) {
      authorise(call, 'write');
      const fields = readFields(NewMcpServer, body);
      const id = await create({ name: fields.name, once, withId: (id) => creation(call, id, fields, via) });
      return document<CreatedMcpServer>({ id, name: fields.name });
    },

    updateMcpServer: ({ id, body }, call) =>
      db.transaction(async (tx) => {
        const before = await mcpServers.lock(tx, id);
        authoriseOwner(call, before);
        // A masked URL that comes back as it was read is no change.
        const { owner_user_id, ...fields } = changedFields(
          viewOf(before, masked),
          readFields(McpServerChanges, body),
        );
        const changes = update(call, before, { ...fields, ...(await reassignment(tx, owner_user_id, call)) });
        await save(context, tx, mcpKind, changes);
        return { json: present(changes[0]?.after ?? before, call) };
      }),

    deleteMcpServer: ({ id }, call) =>
      db.transaction(async (tx) => {
        const before = await mcpServers.lock(tx, id);
        authoriseOwner(call, before);
        if (before.status === 'inactive') return OK;
        const after: McpRecord = { ...before, status: 'inactive' };
        const event = eventOf(
          call,
          'mcp.delete',
          id,
          { name: before.name, status: before.status },
          { status: 'inactive' },
        );
        await save(context, tx, mcpKind, [{ before, after, event }]);
        return OK;
      }),

    async restoreMcpServer({ id, body }, call) {
      authorise(call, 'admin');
      const { owner_user_id, created_at, ...given } = readFields(RestoredMcpServer, body);
      return inserting(context, async (tx) => {
        const [before] = await mcpServers.lockAll(tx, [id]);
        const owner = owner_user_id && (await isUser(tx, owner_user_id)) ? { owner_user_id } : {};
        const fields = { ...given, ...owner, created_us: created_at * 1000 };
        const fresh = creation(call, id, fields, 'restore');
        const changes = before ? update(call, before, fields) : [fresh];
        await save(context, tx, mcpKind, changes);
        return { json: present(changes[0]?.after ?? before ?? fresh.after, call) };
      });
    },
  } satisfies Methods;
}
