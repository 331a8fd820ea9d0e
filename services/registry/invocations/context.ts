import type { Context } from '../context.js';
import type { Moment } from './clock.js';
import type { Append } from './store.js';

export interface InvocationContext extends Context {
  append: Append;
  present(): Promise<Moment>;
}
