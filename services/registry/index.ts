import { TableFeed } from '#lib/runtime/feed/table-feed';
import { log } from '#lib/runtime/log';
import { Outbound } from '#lib/runtime/outbound/client';
import type { Service } from '#lib/runtime/service';
import { installBootstrapToken, tokenResolver } from './access/resolve.js';
import { sessionMethods } from './access/sessions.js';
import { tokenMethods } from './access/tokens.js';
import { userMethods } from './access/users.js';
import { installConnect } from './agents/builtin.js';
import { agentMethods } from './agents/index.js';
import { agentKind } from './agents/record.js';
import { listAudit, recordAudit } from './audit.js';
import type { Context } from './context.js';
import { invocationMigrations, startInvocations } from './invocations/index.js';
import { mcpMethods } from './mcp/index.js';
import { mcpKind } from './mcp/kind.js';
import { migrations } from './migrations.js';
import { withRateLimits } from './rate-limits.js';
import { Collection } from './store/collection.js';
import { startUpkeep } from './upkeep.js';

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
    if (process.env.DB_PATH) {
      log.warn(
        "DB_PATH is not read: data is in DATA_DIR or at DATABASE_URL. To copy an agennect-open registry's records, start it and run `guildhall import --registry <its URL>`",
      );
    }
    await installBootstrapToken(context);
    await installConnect(context);
    startUpkeep(context);
    const resolve = tokenResolver(context);

    const methods = withRateLimits(
      {
        ...agentMethods(context),
        ...mcpMethods(context),
        ...sessionMethods(context),
        ...tokenMethods(context),
        ...userMethods(context),
        readFeed: (request) => context.feed.read(request),
        resolveToken: async ({ token }) => ({ principal: await resolve(token) }),
        listAudit: (request, call) => listAudit(context, request, call),
        recordAudit: ({ records }) => recordAudit(context, records).then(() => ({})),
      },
      runtime.settings,
    );
    return { ...methods, ...startInvocations(context) };
  },
};

export default registry;
