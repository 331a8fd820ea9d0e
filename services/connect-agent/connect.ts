// Connect: makes the moves of the dialogue, with the caller's own authority.

import { hash } from 'node:crypto';
import { type Message, State, type Task } from '#lib/api/a2a';
import type { Progress } from '#lib/api/connect';
import { authorise, hasScope } from '#lib/runtime/principal';
import { Refusal } from '#lib/runtime/refusal';
import type { Call } from '#lib/runtime/rpc/contract';
import { publicUrl } from '#lib/runtime/settings';
import type { Context } from './context.js';
import { FORMS, type Kind } from './dialogue/forms.js';
import { promptOf } from './dialogue/prompt.js';
import { type Dialogue, draftOf, stateOf } from './dialogue/state.js';
import { dataMove, type Move, modelMove, plainMove, ruledMove } from './dialogue/step.js';
import { find } from './find.js';
import { readWithModel } from './model/read.js';
import type { Conversation } from './store.js';
import { type Answer, dataOf, textOf } from './turn.js';

type Outcome = Omit<Answer, 'metadata'>;

const NEEDS_TOKEN = 'When you confirm at the end, you will need a token with write scope.';

export const progressOf = ({ contextId }: Task, dialogue: Dialogue): Progress => ({
  session_id: contextId,
  connect_state: stateOf(dialogue),
  collected: draftOf(dialogue),
});

const paragraphs = (...texts: (string | false | undefined)[]): string => texts.filter(Boolean).join('\n\n');

export async function answerAsConnect(
  context: Context,
  before: Conversation,
  message: Message,
  call: Call,
): Promise<Answer> {
  const move = await chooseMove(context, before.dialogue, message, call);
  const outcome = await makeMove(context, before, move, call);
  return { ...outcome, metadata: progressOf(before.task, outcome.dialogue) };
}

async function chooseMove(
  { model, settings }: Context,
  dialogue: Dialogue,
  message: Message,
  call: Call,
): Promise<Move> {
  const text = textOf(message);
  const data = dataOf(message);
  if (data && text === '') return dataMove(dialogue, data);
  const plain = plainMove(dialogue, text);
  if (plain) return plain;
  // A model costs the operator money, so it serves only those who may create.
  const reading =
    model &&
    hasScope(call, 'write') &&
    (await readWithModel(model, settings.CHAT_TIMEOUT_MS, dialogue, text));
  return (reading && modelMove(dialogue, text, reading)) || ruledMove(dialogue, text);
}

async function makeMove(
  context: Context,
  { task, dialogue }: Conversation,
  move: Move,
  call: Call,
): Promise<Outcome> {
  switch (move.make) {
    case 'create':
      return create(context, move.kind, { task, dialogue }, call);
    case 'cancel':
      return { dialogue: move.dialogue, state: State.canceled, text: 'Cancelled. Nothing was created.' };
    case 'find': {
      const { text, artifact } = await find(context, move.wanted, call);
      const next = dialogue.kind && promptOf(dialogue);
      return { dialogue, state: State.inputRequired, text: paragraphs(text, next), artifact };
    }
    case 'ask': {
      const warning = !dialogue.kind && move.dialogue.kind && !hasScope(call, 'write') && NEEDS_TOKEN;
      return {
        dialogue: move.dialogue,
        state: dialogue.isDone ? task.status.state : State.inputRequired,
        text: paragraphs(warning, move.note, promptOf(move.dialogue)),
      };
    }
  }
}

async function create(
  { services, settings }: Context,
  kind: Kind,
  { task, dialogue }: Conversation,
  call: Call,
): Promise<Outcome> {
  const { noun, method } = FORMS[kind];
  try {
    authorise(call, 'write');
    const body = Buffer.from(JSON.stringify(draftOf(dialogue)));
    // After a crash or a lost reply, the caller says yes again to a record that may exist already.
    const request = { body, via: 'connect-agent', once: `${task.id} ${hash('sha256', body)}` };
    const created: { id: string; agent_card_url?: string } = JSON.parse(
      (await services.registry[method](request, call)).json,
    );
    const where = created.agent_card_url
      ? `Its card is at ${created.agent_card_url}`
      : `It is listed at ${publicUrl(settings)}/v1/mcp/${created.id}`;
    return {
      dialogue: { ...dialogue, isDone: true },
      state: State.completed,
      text: `Done. The ${noun} is registered as ${created.id}. ${where}`,
      artifact: { name: 'registration', description: `The new ${noun}`, parts: [{ data: created }] },
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      dialogue,
      state: hasScope(call, 'write') ? State.inputRequired : State.authRequired,
      text: `I could not create the ${noun}: ${error.message}. Your answers are kept: say "yes" to try again, or edit one.`,
    };
  }
}
