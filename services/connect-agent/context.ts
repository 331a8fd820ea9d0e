import type { SlidingWindow } from '#lib/runtime/rate-limit';
import type { ServiceRuntime } from '#lib/runtime/service';
import type { Provider } from './model/providers.js';
import type { TaskStore } from './store.js';

export interface Context extends ServiceRuntime<'registry' | 'search'> {
  store: TaskStore;
  /** Messages from each address. */
  quota: SlidingWindow;
  model: Provider | undefined;
}
