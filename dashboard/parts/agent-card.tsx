import type { Agent } from '#lib/api/registry-agents';
import { useLoad } from '../core/use-load.js';
import { Opener } from '../ui/actions.js';
import { Loaded } from '../ui/layout.js';
import { Code } from '../ui/text.js';

// Fetched, because a plain link would not carry the token that a private hall needs.
const AgentCard = ({ id }: { id: string }) => (
  <Loaded from={useLoad(`/v1/agents/${id}/.well-known/agent-card.json`)}>
    {(card) => <Code value={card} />}
  </Loaded>
);

export const CardButton = ({ agent }: { agent: Agent }) =>
  agent.lifecycle !== 'deleted' && (
    <Opener label="Card" title={`Card of ${agent.name}`}>
      <AgentCard id={agent.id} />
    </Opener>
  );
