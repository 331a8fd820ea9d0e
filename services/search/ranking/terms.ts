// How text becomes the terms that keyword search compares.

import { stemmer } from 'stemmer';

// Scripts that put no space between words, or (Korean) none before a word's particles.
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => `\\p{Script=${script}}`)
  .join('')
  .concat('ー');
const TOKEN = new RegExp(
  `([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+|\\p{Extended_Pictographic}`,
  'gu',
);
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
// Marks that people leave out when they type: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowels.
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u065f]|\ufe0f/g;
const MAX_WORD_CHARS = 64;
const ROOT_CHARS = 5;

const FILLER = new Set(
  `a about am an and any are as at be been but by can could d did do does for from had has have he her his
  how i if in into is it its ll m me my no not of on or our please re s she should so some t than that the
  their them then there these they this those to up us ve was we were what when where which who whom why
  will with would you your`.split(/\s+/),
);

const plain = (text: string): string => text.normalize('NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');

// By way of upper case, so that ß meets SS.
const lower = (text: string): string => text.toUpperCase().toLowerCase();

/** What two spellings of one name have in common: letter case, accents and spacing do not count. */
export const foldName = (name: string): string => lower(plain(name)).trim().replace(/\s+/g, ' ');

/** `getWeather_now` as `get Weather now`. */
export const spaceOut = (name: string): string => name.replace(HUMP, ' ').replaceAll('_', ' ');

function wordsAndRuns(text: string): { words: string[]; runs: string[][] } {
  const words: string[] = [];
  const runs: string[][] = [];
  for (const [token, run] of plain(text).matchAll(TOKEN)) {
    if (run) {
      runs.push([...run]);
      continue;
    }
    const word = token.slice(0, MAX_WORD_CHARS);
    const parts = word.split(HUMP);
    words.push(lower(word), ...(parts.length > 1 ? parts.map(lower) : []));
  }
  return { words, runs };
}

// Only English has a stemmer here. In other alphabets a word's first letters stand for its inflections.
function formsOf(word: string): string[] {
  if (/^[a-z0-9]+$/.test(word)) return [stemmer(word)];
  return word.length > ROOT_CHARS ? [word, word.slice(0, ROOT_CHARS)] : [word];
}

const pairsIn = (run: string[]): string[] => run.slice(1).map((letter, index) => run[index] + letter);

export function documentTerms(text: string): string[] {
  const { words, runs } = wordsAndRuns(text);
  return [...words.flatMap(formsOf), ...runs.flatMap((run) => [...run, ...pairsIn(run)])];
}

/** Each once. Filler words count only in a query that has nothing else. */
export function queryTerms(text: string): string[] {
  const { words, runs } = wordsAndRuns(text);
  const terms = [
    ...words.filter((word) => !FILLER.has(word)).flatMap(formsOf),
    ...runs.flatMap((run) => (run.length === 1 ? run : pairsIn(run))),
  ];
  return [...new Set(terms.length > 0 ? terms : words.flatMap(formsOf))];
}
