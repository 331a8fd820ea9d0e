import { TableFeed } from '#lib/runtime/feed/table-feed';
import { Outbound } from '#lib/runtime/outbound/client';
import { Refusal } from '#lib/runtime/refusal';
import { mapMethods } from '#lib/runtime/rpc/contract';
import type { Service } from '#lib/runtime/service';
import { RegistryServiceDefinition } from '#proto/registry/v1/registry';
import { installBootstrapToken, tokenResolver } from './access/resolve.js';
import { reportHealth } from './agents/health.js';
import { agentKind } from './agents/record.js';
import { listAudit, recordAudit } from './audit.js';
import type { Context } from './context.js';
import { invocationMigrations, startInvocations } from './invocations/index.js';
import { mcpKind } from './mcp/record.js';
import { migrations } from './migrations.js';
import { Collection } from './store/collection.js';

const registry: Service<'registry'> = {
  migrations: [...migrations, ...invocationMigrations],

  async start(runtime) {
    const context: Context = {
      ...runtime,
      feed: new TableFeed('registry', runtime),
      outbound: new Outbound(runtime),
      agents: new Collection(agentKind, runtime.db),
      mcpServers: new Collection(mcpKind, runtime.db),
    };
    await installBootstrapToken(context);
    const resolve = tokenResolver(context);

    return {
      ...mapMethods(RegistryServiceDefinition, ({ name }) => async () => {
        throw new Refusal(501, `the registry does not serve ${name} yet`);
      }),
      ...startInvocations(context),
      readFeed: (request) => context.feed.read(request),
      resolveToken: async ({ token }) => ({ principal: await resolve(token) }),
      listAudit: (request, call) => listAudit(context, request, call),
      reportHealth: ({ changes }) => reportHealth(context, changes).then(() => ({})),
      recordAudit: ({ records }) => recordAudit(context, records).then(() => ({})),
    };
  },
};

export default registry;
