import { TableFeed } from '#lib/runtime/feed/table-feed';
import { type Service, withContext } from '#lib/runtime/service';
import { getAccount, getStatement, listBalances } from './accounts.js';
import type { Context } from './context.js';
import { getEconomy } from './economy.js';
import { followLog, forgetLog } from './follow-log.js';
import { getHome } from './home/home.js';
import { getWelcome } from './home/welcome.js';
import { migrations } from './migrations.js';
import { findStanding, getStandings } from './standing.js';
import { listTasks } from './task-list.js';
import { getTask } from './task-thread.js';
import { getFunding } from './trust/funding.js';
import { getTrust, getTrustGraph } from './trust/reads.js';
import { getTrustReceived } from './trust/received.js';
import { listActiveRollbacks, listBranches } from './trust/rollbacks.js';
import { trustScores } from './trust/scores.js';

const ledger: Service<'ledger', 'relay'> = {
  migrations,
  rebuild: forgetLog,

  async start(runtime) {
    const feed = new TableFeed('ledger', runtime);
    const log = followLog(runtime, feed);
    const context: Context = { ...runtime, log, trust: trustScores(runtime, log) };

    return {
      ...withContext(context, {
        getTask,
        listTasks,
        getAccount,
        getStatement,
        listBalances,
        getHome,
        getWelcome,
      }),
      ...withContext(context, { getTrust, getTrustGraph, getTrustReceived, getStandings, findStanding }),
      ...withContext(context, { getEconomy, getFunding, listActiveRollbacks, listBranches }),
      async readFeed(request, call) {
        await log.catchUp(call);
        return feed.read(request);
      },
    };
  },
};

export default ledger;
