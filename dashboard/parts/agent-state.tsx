import type { Agent } from '#lib/api/registry-agents';
import { Badge } from '../ui/text.js';

/** The API's `inactive` covers three cases that a person wants told apart. */
export function AgentBadge({ agent: { status, lifecycle } }: { agent: Agent }) {
  if (lifecycle !== 'active') return <Badge state={lifecycle} />;
  return <Badge state={status === 'inactive' ? 'down' : status} />;
}
