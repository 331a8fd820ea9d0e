// The rules of the dialogue. They are pure: what needs another service comes back as a move for the caller to make.

import { isDeepStrictEqual } from 'node:util';
import { type Answers, FORMS, type Kind, type Question, readAnswer } from './forms.js';
import {
  type Command,
  commandIn,
  decisionIn,
  kindIn,
  unquoted,
  urlsIn,
  type Wanted,
  wantedIn,
} from './intent.js';
import { type Dialogue, DONE, openQuestion, questionsOf, START } from './state.js';

export type Move =
  /** Go on from `dialogue`, saying `note` before its next question. */
  | { make: 'ask'; dialogue: Dialogue; note?: string }
  | { make: 'find'; wanted: Wanted }
  | { make: 'create'; kind: Kind }
  | { make: 'cancel'; dialogue: Dialogue };

/** What a model read in a message. Nothing in it has been checked. */
export interface Reading {
  kind: 'agent' | 'mcp' | null;
  find: string | null;
  answers: Answers;
}

const HELP =
  'At any step you can say "edit name" (or another field), "back", "start over" or "cancel". Put an answer in quotes if it looks like one of those.';

const ask = (dialogue: Dialogue, note?: string): Move => ({ make: 'ask', dialogue, note });

function without({ kind, answers }: Dialogue, { field }: Question): Dialogue {
  const { [field]: _, ...others } = answers;
  return { kind, answers: others };
}

function answer(dialogue: Dialogue, question: Question, text: string, note?: string): Move {
  const read = readAnswer(question, question.read(unquoted(text)));
  if ('fault' in read) return ask(dialogue, read.fault);
  return ask({ ...dialogue, answers: { ...dialogue.answers, [question.field]: read.value } }, note);
}

function obey(dialogue: Dialogue, command: Command): Move | undefined {
  const questions = questionsOf(dialogue);
  if (command.name === 'edit') {
    const { label, value } = command;
    const question = questions.find((asked) =>
      [asked.label, asked.field, asked.field.replace('_', ' ')].includes(label),
    );
    if (!question) return undefined;
    return value
      ? answer(dialogue, question, value, `The ${question.label} is changed.`)
      : ask(without(dialogue, question));
  }
  if (command.name === 'cancel') return { make: 'cancel', dialogue: DONE };
  if (command.name === 'restart') return ask(START);
  if (command.name === 'help') return ask(dialogue, HELP);
  const open = openQuestion(dialogue);
  const previous = questions[(open ? questions.indexOf(open) : questions.length) - 1];
  return ask(previous ? without(dialogue, previous) : START);
}

/** The move for a message that needs no interpreting. A model never sees these, so it can neither confirm nor cancel. */
export function plainMove(dialogue: Dialogue, text: string): Move | undefined {
  const { kind, isDone } = dialogue;
  if (isDone || text === '') return ask(dialogue);
  const command = commandIn(text);
  const obeyed = command && obey(dialogue, command);
  if (obeyed) return obeyed;
  const wanted = wantedIn(text, kind !== undefined);
  if (wanted) return { make: 'find', wanted };

  const question = openQuestion(dialogue);
  if (kind && !question) {
    const decision = decisionIn(text);
    if (decision) return decision === 'yes' ? { make: 'create', kind } : { make: 'cancel', dialogue: DONE };
  }
  const isLiteral = kind === 'card' || unquoted(text) !== text || /^[!-~]+$/.test(text);
  return isLiteral ? ruledMove(dialogue, text) : undefined;
}

/** Takes the message as the answer to the open question. */
export function ruledMove(dialogue: Dialogue, text: string): Move {
  const question = openQuestion(dialogue);
  const [url] = urlsIn(text);
  // Asked for an agent's name, someone who has a card gives its URL.
  const isCard = dialogue.kind === 'agent' && question?.field === 'name' && url === text;
  if (question && !isCard) return answer(dialogue, question, text);
  if (dialogue.kind && !isCard) return ask(dialogue, 'I need a plain yes or no, or a field to edit.');

  const kind = kindIn(text);
  const [cardUrl] = FORMS.card.questions;
  if (kind === 'card' && url && cardUrl) return answer({ kind, answers: {} }, cardUrl, url);
  return ask({ kind, answers: {} });
}

/** Several answers at once: those that are valid and new, and what is wrong with the others. */
function sift({ answers }: Dialogue, questions: Question[], values: Answers) {
  const taken: Answers = {};
  const faults: string[] = [];
  for (const question of questions.filter(({ field }) => values[field] !== undefined)) {
    const read = readAnswer(question, values[question.field]);
    if ('fault' in read) faults.push(read.fault);
    else if (!isDeepStrictEqual(read.value, answers[question.field])) taken[question.field] = read.value;
  }
  return { taken, faults };
}

/** Takes answers that a program sent as data, by field name. */
export function dataMove(dialogue: Dialogue, values: Answers): Move {
  const kind = dialogue.kind ?? ('transport' in values ? 'mcp' : 'url' in values ? 'card' : 'agent');
  const { taken, faults } = sift(dialogue, FORMS[kind].questions, values);
  return ask({ kind, answers: { ...dialogue.answers, ...taken } }, faults.join('\n'));
}

/** Takes what is valid in a model's reading. Undefined if that is nothing, so that the rules decide. */
export function modelMove(dialogue: Dialogue, text: string, reading: Reading): Move | undefined {
  if (!dialogue.kind && reading.find?.trim())
    return { make: 'find', wanted: { query: reading.find.trim(), type: reading.kind ?? 'agent' } };
  const kind = dialogue.kind ?? reading.kind;
  if (!kind) return undefined;

  // The hall dials what is registered, and trusts an admin's URL because the admin typed it.
  const typed: unknown[] = urlsIn(text);
  const stated = FORMS[kind].questions.filter(({ field, isUrl }) =>
    isUrl ? typed.includes(reading.answers[field]) : reading.answers[field] !== null,
  );
  const { taken } = sift(dialogue, stated, reading.answers);
  const isNews = Object.keys(taken).length > 0 || (!dialogue.kind && typed.length === 0);
  return isNews ? ask({ kind, answers: { ...dialogue.answers, ...taken } }) : undefined;
}
