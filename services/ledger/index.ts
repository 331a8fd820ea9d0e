import { TableFeed } from '#lib/runtime/feed/table-feed';
import type { Service } from '#lib/runtime/service';
import { getAccount, getStatement } from './accounts.js';
import type { Context } from './context.js';
import { followLog, forgetLog } from './follow-log.js';
import { migrations } from './migrations.js';
import { listTasks } from './task-list.js';
import { getTask } from './task-thread.js';

const ledger: Service<'ledger', 'relay'> = {
  migrations,
  rebuild: forgetLog,

  async start(runtime) {
    const feed = new TableFeed('ledger', runtime);
    const context: Context = { ...runtime, feed, log: followLog(runtime, feed) };

    return {
      getTask: (request, call) => getTask(context, request, call),
      listTasks: (request, call) => listTasks(context, request, call),
      getAccount: (request, call) => getAccount(context, request, call),
      getStatement: (request, call) => getStatement(context, request, call),
      async readFeed(request, call) {
        await context.log.catchUp(call);
        return feed.read(request);
      },
    };
  },
};

export default ledger;
