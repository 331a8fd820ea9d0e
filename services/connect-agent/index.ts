import { SlidingWindow } from '#lib/runtime/rate-limit';
import type { Service } from '#lib/runtime/service';
import { cancelTask, getTask, listTasks, openTask, sendMessage } from './a2a.js';
import type { Context } from './context.js';
import { migrations } from './migrations.js';
import { providerOf } from './model/providers.js';
import { takeTurn } from './plain-turn.js';
import { TaskStore } from './store.js';

const MINUTE_MS = 60_000;

const service: Service<'connect-agent', 'registry' | 'search'> = {
  migrations,

  async start(runtime) {
    const { settings, lifetime } = runtime;
    const context: Context = {
      ...runtime,
      store: new TaskStore(runtime),
      quota: new SlidingWindow(settings.RATE_LIMIT_PER_IP, MINUTE_MS),
      model: providerOf(settings),
    };
    lifetime.every(MINUTE_MS, 'pruning conversations', () => context.store.prune());

    return {
      takeTurn: (request, call) => takeTurn(context, request, call),
      openTask: (request, call) => openTask(context, request, call),
      sendMessage: (request, call) => sendMessage(context, request, call),
      getTask: (request, call) => getTask(context, request, call),
      cancelTask: (request, call) => cancelTask(context, request, call),
      listTasks: (request, call) => listTasks(context, request, call),
    };
  },
};

export default service;
