import { document } from '#lib/runtime/document';
import type { TableFeed } from '#lib/runtime/feed/table-feed';
import type { Outbound } from '#lib/runtime/outbound/client';
import type { Api } from '#lib/runtime/rpc/contract';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { RegistryServiceDefinition } from '#proto/registry/v1/registry';
import type { AgentRecord } from './agents/record.js';
import type { McpRecord } from './mcp/record.js';
import type { Collection } from './store/collection.js';

export interface Context extends ServiceRuntime<never> {
  feed: TableFeed;
  outbound: Outbound;
  agents: Collection<AgentRecord>;
  mcpServers: Collection<McpRecord>;
}

/** Some of the service's methods. */
export type Methods = Partial<Api<RegistryServiceDefinition>>;

export const OK = document({ ok: true });
