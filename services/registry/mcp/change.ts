// The rules for making and changing an MCP server's record. No I/O.

import type { Call } from '#lib/runtime/rpc/contract';
import { eventOf } from '../audit.js';
import { newEntry } from '../store/create.js';
import { auditedChange, changedFields, isSame } from '../store/edit.js';
import type { Change } from '../store/save.js';
import { masked, unmasked } from '../store/show.js';
import { type McpRecord, viewOf } from './record.js';
import { localName } from './server-json.js';

type NewFields = Pick<McpRecord, 'name' | 'description' | 'transport'> & Partial<McpRecord>;

export function creation(
  call: Call,
  id: string,
  fields: NewFields,
  via: string | undefined,
): Change<McpRecord> {
  const after: McpRecord = {
    id,
    ...newEntry(call),
    registry_name: localName(id),
    version: null,
    config_url: null,
    package_url: null,
    category: null,
    author: null,
    tools: [],
    status: 'active',
    ...fields,
  };
  const { name, transport, category } = fields;
  return { after, event: eventOf(call, 'mcp.create', id, null, { name, transport, category, via }) };
}

/** The change that these fields make, with its audit row, or none if they make none. */
export function update(call: Call, before: McpRecord, fields: Partial<McpRecord>): Change<McpRecord>[] {
  const after = { ...before, ...fields };
  if (isSame(before, after)) return [];
  const changed = Object.keys(changedFields(viewOf(before, unmasked), viewOf(after, unmasked)));
  const states = auditedChange(viewOf(before, masked), viewOf(after, masked), changed);
  return [{ before, after, event: eventOf(call, 'mcp.update', after.id, ...states) }];
}
