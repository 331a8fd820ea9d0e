import type { Context, Methods } from '../context.js';
import { presenter } from '../store/show.js';
import { reportHealth } from './health.js';
import { agentImports } from './import.js';
import { agentReads } from './read.js';
import type { AgentRecord } from './record.js';
import { viewOf } from './view.js';
import { agentWrites, registrar } from './write.js';

export function agentMethods(context: Context) {
  const present = presenter<AgentRecord>((agent, show) => viewOf(agent, show, context.settings));
  const register = registrar(context);
  return {
    ...agentReads(context, present),
    ...agentWrites(context, register, present),
    ...agentImports(context, register, present),
    reportHealth: ({ changes }) => reportHealth(context, changes).then(() => ({})),
  } satisfies Methods;
}
