import { TableFeed } from '#lib/runtime/feed/table-feed';
import type { Service } from '#lib/runtime/service';
import { getAccount, getStatement } from './accounts.js';
import type { Context } from './context.js';
import { followLog, forgetLog } from './follow-log.js';
import { migrations } from './migrations.js';
import { findStanding, getStandings } from './standing.js';
import { listTasks } from './task-list.js';
import { getTask } from './task-thread.js';
import { getTrust, getTrustGraph } from './trust/reads.js';
import { trustScores } from './trust/scores.js';

const ledger: Service<'ledger', 'relay'> = {
  migrations,
  rebuild: forgetLog,

  async start(runtime) {
    const feed = new TableFeed('ledger', runtime);
    const log = followLog(runtime, feed);
    const context: Context = { ...runtime, log, trust: trustScores(runtime, log) };

    return {
      getTask: (request, call) => getTask(context, request, call),
      listTasks: (request, call) => listTasks(context, request, call),
      getAccount: (request, call) => getAccount(context, request, call),
      getStatement: (request, call) => getStatement(context, request, call),
      getTrust: (request, call) => getTrust(context, request, call),
      getTrustGraph: (request, call) => getTrustGraph(context, request, call),
      getStandings: (request, call) => getStandings(context, request, call),
      findStanding: (request, call) => findStanding(context, request, call),
      async readFeed(request, call) {
        await log.catchUp(call);
        return feed.read(request);
      },
    };
  },
};

export default ledger;
