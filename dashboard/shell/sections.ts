import type { FunctionComponent } from 'preact';
import type { IconName } from '../ui/icon.js';
import { AgentPage } from '../views/agent.js';
import { Agents } from '../views/agents.js';
import { Audit } from '../views/audit.js';
import { Economy } from '../views/economy.js';
import { EventPage } from '../views/event.js';
import { Events } from '../views/events.js';
import { Health } from '../views/health.js';
import { McpServerPage } from '../views/mcp-server.js';
import { McpServers } from '../views/mcp-servers.js';
import { Moderation } from '../views/moderation.js';
import { Network } from '../views/network.js';
import { NetworkAgentPage } from '../views/network-agent.js';
import { Overview } from '../views/overview.js';
import { Search } from '../views/search.js';
import { Settings } from '../views/settings.js';
import { TaskPage } from '../views/task.js';
import { Tasks } from '../views/tasks.js';
import { Tokens } from '../views/tokens.js';
import { Users } from '../views/users.js';
import { WebhookPage } from '../views/webhook.js';
import { Webhooks } from '../views/webhooks.js';

export interface Section {
  /** The first part of its address, and its icon. */
  name: IconName;
  title: string;
  /** Its heading in the menu. Without one it is not listed. */
  group?: string;
  adminOnly?: boolean;
  List: FunctionComponent;
  Detail?: FunctionComponent<{ id: string }>;
}

export const SECTIONS: Section[] = [
  { name: 'overview', title: 'Overview', group: '', List: Overview },
  { name: 'search', title: 'Search', List: Search },
  { name: 'agents', title: 'Agents', group: 'Directory', List: Agents, Detail: AgentPage },
  { name: 'network', title: 'Network', group: 'Directory', List: Network, Detail: NetworkAgentPage },
  { name: 'mcp', title: 'MCP servers', group: 'Directory', List: McpServers, Detail: McpServerPage },
  { name: 'health', title: 'Health', group: 'Directory', List: Health },
  { name: 'tasks', title: 'Tasks', group: 'Work', List: Tasks, Detail: TaskPage },
  { name: 'economy', title: 'Economy', group: 'Work', List: Economy },
  { name: 'events', title: 'Events', group: 'Work', List: Events, Detail: EventPage },
  { name: 'moderation', title: 'Moderation', group: 'Work', List: Moderation },
  { name: 'users', title: 'Users', group: 'Hall', adminOnly: true, List: Users },
  { name: 'tokens', title: 'Tokens', group: 'Hall', adminOnly: true, List: Tokens },
  {
    name: 'webhooks',
    title: 'Webhooks',
    group: 'Hall',
    adminOnly: true,
    List: Webhooks,
    Detail: WebhookPage,
  },
  { name: 'audit', title: 'Audit', group: 'Hall', adminOnly: true, List: Audit },
  { name: 'settings', title: 'Settings', group: 'Hall', List: Settings },
];
