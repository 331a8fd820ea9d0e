import { type Answers, FORMS, type Kind, type Question } from './forms.js';

/** All that a conversation remembers. Where it stands follows from which answers it has. */
export interface Dialogue {
  kind?: Kind | undefined;
  answers: Answers;
  isDone?: boolean;
}

export const START: Dialogue = { answers: {} };
export const DONE: Dialogue = { answers: {}, isDone: true };

export const questionsOf = ({ kind, answers }: Dialogue): Question[] =>
  kind ? FORMS[kind].questions.filter(({ applies }) => applies?.(answers) ?? true) : [];

export const openQuestion = (dialogue: Dialogue): Question | undefined =>
  questionsOf(dialogue).find(({ field }) => !(field in dialogue.answers));

/** The answers that still apply, which are the body of the request that creates the record. */
export const draftOf = (dialogue: Dialogue): Answers =>
  Object.fromEntries(
    questionsOf(dialogue)
      .filter(({ field }) => field in dialogue.answers)
      .map(({ field }) => [field, dialogue.answers[field]]),
  );

export function stateOf(dialogue: Dialogue): string {
  if (dialogue.isDone) return 'done';
  if (!dialogue.kind) return 'start';
  const question = openQuestion(dialogue);
  return question ? `${dialogue.kind}:${question.field}` : 'review';
}
