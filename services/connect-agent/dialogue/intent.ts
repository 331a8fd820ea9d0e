// What a message means, where it is not simply an answer. Words match whole, so "yikes" is no "y".

import type { Kind } from './forms.js';

export interface Wanted {
  query: string;
  type: 'agent' | 'mcp';
}

export type Command =
  | { name: 'cancel' | 'restart' | 'back' | 'help' }
  | { name: 'edit'; label: string; value: string | undefined };

const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replaceAll('’', "'")
    .match(/[\p{L}\p{N}']+/gu) ?? [];

const BARE_COMMANDS = [
  ['cancel', /^(cancel|stop|abort|quit|never ?mind)( it| this| that)?$/],
  ['restart', /^(restart|start over|start again)$/],
  ['back', /^(back|go back|undo)$/],
  ['help', /^help$/],
] as const;

const EDIT =
  /^(?:(?:yes|no|ok|okay|but|wait|actually|please)\W{1,3}){0,3}(?:edit|change|fix|set)\s+(?:the\s+)?(\w+(?: url)?)(?:[.!]?$|\s*[:=]|\s+to\s)(.*)$/is;

const isQuoted = (text: string): boolean => /^["“].*["”]$/s.test(text);

/** Quotes make an answer of what would be a command. */
export const unquoted = (text: string): string =>
  isQuoted(text) && !/["“”]/.test(text.slice(1, -1)) ? text.slice(1, -1) : text;

export function commandIn(text: string): Command | undefined {
  if (isQuoted(text)) return undefined;
  const phrase = wordsOf(text)
    .filter((word) => word !== 'please')
    .join(' ');
  const bare = BARE_COMMANDS.find(([, pattern]) => pattern.test(phrase));
  if (bare) return { name: bare[0] };
  const [, label, value] = EDIT.exec(text) ?? [];
  return label ? { name: 'edit', label: label.toLowerCase(), value: value?.trim() || undefined } : undefined;
}

const YES = /^(y|yes|yeah|yep|sure|ok|okay|do it|go|create|submit|confirm)( |$)/;
const NO = /^(n|no|nope|cancel|stop|abort)( |$)/;
const DOUBT =
  /\b(but|not|no|never|don'?t|wait|hold|change|edit|fix|back|wrong|except|instead|first|cancel|stop)\b/;

/** A yes with a reservation is neither yes nor no, because creating is public. */
export function decisionIn(text: string): 'yes' | 'no' | undefined {
  const phrase = wordsOf(text).join(' ');
  if (NO.test(phrase)) return 'no';
  return YES.test(phrase) && !DOUBT.test(phrase) && !text.includes('?') ? 'yes' : undefined;
}

const FIND_ME = /^(?:(?:hi|hello|please|can you|could you)\W{1,3}){0,3}find me\s+(?=an? (?:agent|mcp))/i;
const FIND =
  /^(?:(?:hi|hello|please|can you|could you)\W{1,3}){0,3}(?:find(?: me)?|search(?: for)?|(?:i'm |i am )?looking for|is there|which(?= agent| mcp)|who can|i need(?= an? (?:agent|mcp server) (?:that|which|who|to|for) ))\s+/i;
const THING =
  /^(?:(?:an?|any|some)\s+)?(agents?|mcp(?: servers?)?|servers?)\b(?:\s+(?:that|which|who|to|for))?(?:\s+can)?\s/i;

/** What a message asks to have found. In the middle of a form, "Find cheap flights" is a description, so it takes more. */
export function wantedIn(text: string, isMidForm = false): Wanted | undefined {
  const [asking] = (isMidForm ? FIND_ME : FIND).exec(text) ?? [];
  if (!asking) return undefined;
  const rest = text.slice(asking.length);
  const [thing = ''] = THING.exec(rest) ?? [];
  return {
    query: rest.slice(thing.length).trim() || rest,
    type: /mcp|server/i.test(thing) ? 'mcp' : 'agent',
  };
}

/** The http(s) URLs in a message, without the punctuation of the sentence around them. */
export const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s<>"”]*[^\s<>"”.,;:!?)]/gi) ?? [];

export function kindIn(text: string): Kind | undefined {
  const words = wordsOf(text.replace(/https?:\/\/\S+/gi, ' '));
  if (words.includes('mcp')) return 'mcp';
  if (urlsIn(text).length > 0 || words.includes('card') || words.includes('import')) return 'card';
  return words.includes('agent') || words.includes('agents') ? 'agent' : undefined;
}
