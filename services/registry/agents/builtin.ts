import { CONNECT_AGENT_ID } from '#lib/api/registry-feed';
import type { Context } from '../context.js';
import { SYSTEM_USER_ID } from '../migrations.js';
import { inserting } from '../store/create.js';
import { isSame } from '../store/edit.js';
import { save } from '../store/save.js';
import { defaults } from './change.js';
import { type AgentRecord, agentKind } from './record.js';

const CONNECT = {
  id: CONNECT_AGENT_ID,
  name: 'Agennect Connect',
  description:
    "The hall's onboarding agent. It asks about your agent or MCP server, checks each answer, and registers the result for you.",
  provider: 'Guildhall',
  capabilities: [
    'A2A',
    'Agent Registration',
    'Conversational',
    'MCP Registration',
    'Onboarding',
    'Validation',
  ],
  tags: ['meta', 'onboarding'],
  hosting: 'hosted',
  health: 'up',
  is_builtin: true,
  owner_user_id: SYSTEM_USER_ID,
  owner_token_id: null,
} satisfies Partial<AgentRecord>;

/** Makes Connect's record what this version says that it is. */
export function installConnect(context: Context): Promise<void> {
  return inserting(context, async (tx) => {
    const [before] = await context.agents.lockAll(tx, [CONNECT.id]);
    const after = { revision: 0, created_us: Date.now() * 1000, ...defaults(), ...before, ...CONNECT };
    if (!before || !isSame(before, after)) await save(context, tx, agentKind, [{ before, after }]);
  });
}
