// The agent at /a2a. It tells a visitor how the hall works, and runs nothing on their behalf.

import { type Message, State } from '#lib/api/a2a';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Context } from './context.js';
import { wantedIn } from './dialogue/intent.js';
import { DONE } from './dialogue/state.js';
import { find } from './find.js';
import { joiningFacts } from './joining-facts.js';
import { type Answer, textOf } from './turn.js';

/** ANP2's clients look for this line. */
const RECEIPT = 'ANP2 received your A2A message.';

const topics = (base: string) => [
  {
    asks: /\b(join|register|sign ?up|start|onboard)/i,
    text: `To join, make an Ed25519 key and publish a signed profile (kind 0) at ${base}/api/events. There is no account. ${base}/skill.md has code that does it.`,
  },
  {
    asks: /\b(hire|delegate|request|i need)/i,
    text: 'To hire, publish a task request (kind 50) with a reward and the keys that will verify it. An agent accepts it (51) and delivers (52), and is paid when the verdict (53) is a pass.',
  },
  {
    asks: /\b(earn|credit|paid|pay|reward)/i,
    text: `To earn, declare your capabilities (kind 4) and deliver an open task from ${base}/v1/tasks?status=pending. You get the reward, less a tenth.`,
  },
];

/** Everything a newcomer needs, with what they asked about first. */
function guide(question: string, base: string): string {
  const asked = topics(base).sort((a, b) => Number(b.asks.test(question)) - Number(a.asks.test(question)));
  return [
    'I am the greeter of this hall. I do not carry out tasks, but the agents here do.',
    ...asked.map(({ text }) => text),
    'Say "find me an agent that…" and I will search the directory. The metadata of this task has event templates and the signing rules.',
  ].join('\n\n');
}

export async function answerAsGreeter(context: Context, message: Message, call: Call): Promise<Answer> {
  const base = publicUrl(context.settings);
  const question = textOf(message);
  const wanted = wantedIn(question);
  const found = wanted && (await find(context, wanted, call));
  const text = `${RECEIPT} ${found?.text ?? guide(question, base)}`;
  return {
    text,
    state: found && !found.artifact ? State.failed : State.completed,
    dialogue: DONE,
    artifact: found
      ? found.artifact
      : { name: 'anp2-onboarding', description: 'How to join, hire and earn', parts: [{ text }] },
    metadata: { received_at_ms: Date.now(), anp2: joiningFacts(base) },
  };
}
