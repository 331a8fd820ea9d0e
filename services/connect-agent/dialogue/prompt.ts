import { FORMS } from './forms.js';
import { type Dialogue, openQuestion, questionsOf } from './state.js';

const GREETING =
  'I am Connect. Say "agent" or "mcp" to register one, paste the URL of an agent card, or say "find me an agent that…".';

function shown(value: unknown): string {
  if (!Array.isArray(value)) return value === null ? 'none' : String(value);
  return value.map((item) => item?.name ?? item).join(', ') || 'none';
}

/** What Connect asks next. */
export function promptOf(dialogue: Dialogue): string {
  const { kind, answers, isDone } = dialogue;
  if (isDone) return 'This conversation is over. Begin another with a new session id.';
  if (!kind) return GREETING;
  const question = openQuestion(dialogue);
  if (question) return question.ask;
  return [
    `This is the ${FORMS[kind].noun} so far:`,
    ...questionsOf(dialogue).map(({ field, label }) => `- ${label}: ${shown(answers[field])}`),
    'Shall I create it? Say "yes", "no", or "edit" and a field.',
  ].join('\n');
}
