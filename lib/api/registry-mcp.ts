import { z } from 'zod';
import { StoredTime } from './registry-feed.js';
import {
  clamped,
  Description,
  Flag,
  GivenTime,
  MAX_NAME_CHARS,
  Name,
  paging,
  pagingReply,
  Term,
  WebUrl,
} from './registry-fields.js';

const MAX_TOOLS = 1000;

const Transport = z.enum(['stdio', 'http', 'sse']);
const McpStatus = z.enum(['active', 'inactive']);
const Note = z.string().trim().max(MAX_NAME_CHARS).nullable();

export const Tools = z.array(z.unknown()).max(MAX_TOOLS);

const McpFields = z
  .object({
    name: Name,
    description: Description,
    transport: Transport,
    config_url: WebUrl.nullable(),
    package_url: WebUrl.nullable(),
    category: Note,
    author: Note,
    tools: Tools.nullable().transform((tools) => tools ?? []),
  })
  .partial();

export const NewMcpServer = McpFields.required({ name: true, description: true, transport: true });

export const McpServerChanges = McpFields.extend({
  status: McpStatus.optional(),
  owner_user_id: z.string().optional().describe('Only an admin may change it'),
});

export const RestoredMcpServer = NewMcpServer.extend({
  status: McpStatus.optional(),
  owner_user_id: z.string().nullish(),
  created_at: GivenTime,
});

export const CreatedMcpServer = z.object({ id: z.string(), name: z.string() });
export type CreatedMcpServer = z.infer<typeof CreatedMcpServer>;

export const McpServer = z
  .object({
    id: z.string(),
    name: z.string(),
    registry_name: z.string().describe('Its name under /v0.1/servers'),
    version: z.string().nullable().describe('The latest that was imported'),
    description: z.string(),
    transport: Transport,
    config_url: z.string().nullable(),
    package_url: z.string().nullable(),
    category: z.string().nullable(),
    author: z.string().nullable(),
    tools: z.array(z.unknown()),
    status: McpStatus,
    created_at: StoredTime,
    owner_user_id: z.string(),
  })
  .meta({ id: 'McpServer' });
export type McpServer = z.infer<typeof McpServer>;

export const McpServersQuery = z.object({
  category: Term.optional(),
  transport: Term.optional(),
  status: Term.default('active').describe('active, inactive or all'),
  mine: Flag.describe('Only those of the signed-in user'),
  ...paging,
});

export const McpServers = z.object({ servers: z.array(McpServer), ...pagingReply });

// The MCP Registry API.

export const OFFICIAL_META = 'io.modelcontextprotocol.registry/official';

export const ServerJson = z
  .looseObject({ name: z.string(), description: z.string(), version: z.string().optional() })
  .meta({ id: 'ServerJson', description: "An MCP server's server.json" });

export const McpVersion = z
  .object({
    server: ServerJson,
    _meta: z.looseObject({
      [OFFICIAL_META]: z.object({
        status: z.enum(['active', 'deleted']),
        publishedAt: z.iso.datetime(),
        updatedAt: z.iso.datetime(),
        isLatest: z.boolean(),
      }),
    }),
  })
  .meta({ id: 'McpVersion' });
export type McpVersion = z.infer<typeof McpVersion>;

export const McpVersions = z.object({
  servers: z.array(McpVersion),
  metadata: z.object({ count: z.int(), nextCursor: z.string().optional() }),
});
export type McpVersions = z.infer<typeof McpVersions>;

export const McpVersionQuery = z.object({ include_deleted: Flag });

export const McpVersionsQuery = McpVersionQuery.extend({
  cursor: z.string().optional().describe('The `nextCursor` of the page before'),
  limit: clamped(100, 100),
});

export const McpCatalogQuery = McpVersionsQuery.extend({
  limit: clamped(30, 100),
  search: Term.optional().describe('Part of the name'),
  version: Term.optional().describe('A version, or `latest`'),
  updated_since: GivenTime.optional().describe('Includes deleted servers'),
});
