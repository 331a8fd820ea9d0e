// The table behind the MCP Registry API: each version of each server.

import semver from 'semver';
import { z } from 'zod';
import { Term } from '#lib/api/registry-fields';
import { type McpVersion, type McpVersions, OFFICIAL_META } from '#lib/api/registry-mcp';
import { MAX_MESSAGE_BYTES } from '#lib/runtime/bounds';
import type { Queries, Transaction } from '#lib/runtime/database/database';
import { insertRows } from '#lib/runtime/database/insert';
import { Params } from '#lib/runtime/database/params';
import { jsonPage, type Measured, withinBytes } from '#lib/runtime/database/within-bytes';
import { document, readCursor } from '#lib/runtime/document';
import { Refusal } from '#lib/runtime/refusal';
import type { Document } from '#proto/common/v1/common';
import type { GetMcpVersionRequest, ListMcpVersionsRequest } from '#proto/registry/v1/registry';
import type { McpRecord } from './record.js';
import { type ServerJson, writeServerJson } from './server-json.js';

const OUR_META = 'guildhall/directory';
const COLUMNS = 'name, version, is_latest, is_deleted, server_id, published_ms, updated_ms';

const Cursor = z.tuple([Term, Term]);

interface VersionRow {
  name: string;
  version: string;
  is_latest: boolean;
  is_deleted: boolean;
  server_id: string;
  published_ms: number;
  updated_ms: number;
  json: string;
}

/** As the official registry has it: the higher semantic version, which beats any other kind; or else the later. */
export function supersedes(version: string, latest: string): boolean {
  if (!semver.valid(latest)) return true;
  return semver.valid(version) !== null && semver.gte(version, latest);
}

/** Adds versions, or replaces those of the same number. */
export function putVersions(
  tx: Transaction,
  versions: { record: McpRecord; server: ServerJson }[],
): Promise<void> {
  const now = Date.now();
  const rows = versions.map(
    ({ record, server }): VersionRow => ({
      name: server.name,
      version: server.version,
      is_latest: (record.version ?? server.version) === server.version,
      is_deleted: record.status === 'inactive',
      server_id: record.id,
      published_ms: record.version ? now : Math.floor(record.created_us / 1000),
      updated_ms: now,
      json: JSON.stringify(server),
    }),
  );
  const replace =
    'ON CONFLICT (name, version) DO UPDATE SET json = excluded.json, updated_ms = excluded.updated_ms';
  return insertRows(tx, 'registry.mcp_versions', rows, replace);
}

/** Brings the versions in line with their records. A server that was typed in has one, made from its fields. */
export function syncVersions(tx: Transaction, records: McpRecord[]): Promise<unknown> {
  const typed = records.filter(({ version }) => version === null);
  const stored = records.filter(({ revision }) => revision > 0);
  return Promise.all([
    putVersions(
      tx,
      typed.map((record) => ({ record, server: writeServerJson(record) })),
    ),
    ...stored.map(({ registry_name, version, status }) =>
      tx.query(
        `UPDATE registry.mcp_versions SET is_latest = version = coalesce($2, version), is_deleted = $3, updated_ms = $4
         WHERE name = $1 AND (is_latest, is_deleted) <> (version = coalesce($2, version), $3)`,
        [registry_name, version, status === 'inactive', Date.now()],
      ),
    ),
  ]);
}

const entryOf = (row: VersionRow): McpVersion => ({
  server: JSON.parse(row.json),
  _meta: {
    [OFFICIAL_META]: {
      status: row.is_deleted ? 'deleted' : 'active',
      publishedAt: new Date(row.published_ms).toISOString(),
      updatedAt: new Date(row.updated_ms).toISOString(),
      isLatest: row.is_latest,
    },
    [OUR_META]: { id: row.server_id },
  },
});

async function selectVersions(db: Queries, request: ListMcpVersionsRequest) {
  const { name, search, version, updatedSinceMs, includeDeleted, limit } = request;
  const [afterName, afterVersion] = readCursor(request.cursor, Cursor) ?? ['', ''];
  const params = new Params();
  const conditions = [
    `(name, version) > (${params.add(afterName, 'text')}, ${params.add(afterVersion, 'text')})`,
    name !== undefined && `name = ${params.add(name, 'text')}`,
    search && `strpos(lower(name), ${params.add(search.toLowerCase(), 'text')}) > 0`,
    version && (version === 'latest' ? 'is_latest' : `version = ${params.add(version, 'text')}`),
    updatedSinceMs !== undefined && `updated_ms >= ${params.add(updatedSinceMs, 'bigint')}`,
    // A mirror that asks for changes must hear of deletions.
    !includeDeleted && updatedSinceMs === undefined && 'NOT is_deleted',
  ];
  const rows = `SELECT * FROM registry.mcp_versions WHERE ${conditions.filter(Boolean).join(' AND ')}
    ORDER BY name, version LIMIT ${params.add(limit + 1, 'int')}`;
  return jsonPage<VersionRow>(
    await db.query<Measured<VersionRow>>(
      withinBytes(rows, COLUMNS, 'name, version', MAX_MESSAGE_BYTES),
      params.values,
    ),
    limit,
    (row) => [row.name, row.version],
  );
}

export async function listVersions(db: Queries, request: ListMcpVersionsRequest): Promise<Document> {
  const { rows, nextCursor } = await selectVersions(db, request);
  if (request.name !== undefined && !request.cursor && rows.length === 0)
    throw new Refusal(404, 'MCP server not found');
  return document<McpVersions>(
    { servers: rows.map(entryOf), metadata: { count: rows.length, nextCursor } },
    nextCursor,
  );
}

export async function getVersion(db: Queries, request: GetMcpVersionRequest): Promise<Document> {
  const [row] = (await selectVersions(db, { ...request, limit: 1 })).rows;
  if (!row) throw new Refusal(404, 'no such version of an MCP server');
  return document(entryOf(row));
}
