// Search with the default model, over 10,000 agents times the scale. Their words are those of our own docs.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REAL_MODEL } from '../e2e/support/model.js';
import { ROOT } from '../e2e/support/paths.js';
import { Directory } from './directory.js';
import { httpRequest, runLoad } from './load.js';
import { megabytesOf, type Options, onEachHall, secondsFor } from './run.js';

const AGENTS = 10_000;
const QUERIES = 20_000;

function englishWords(): string[] {
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  const text = pages.map((name) => readFileSync(join(ROOT, 'docs', name), 'utf8')).join('\n');
  return [...new Set(text.match(/\b[a-z]{4,12}\b/g))];
}

export function benchModel(options: Options): Promise<void> {
  const count = AGENTS * options.scale;
  return onEachHall(
    options,
    ['one-process'],
    async (target) => {
      const directory = new Directory(options.seed, englishWords());
      target.rate(
        'embedding, in entries',
        count / (await secondsFor(() => directory.register(target, count))),
      );
      const paths = () => Array.from({ length: QUERIES }, () => `/v1/search?q=${directory.query()}`);
      const requests = paths().map((path) => httpRequest(target.url, 'GET', path));
      target.report(
        'search by meaning, one connection',
        await runLoad(target.url, requests, 1, options.seconds),
      );
      await target.timeReads('search by meaning', paths());
      const searcher = target.parts.find(({ name }) => name === 'search' || name === 'guildhall');
      target.say('memory with the model', `${await megabytesOf(searcher?.pid)} MB`);
    },
    REAL_MODEL,
  );
}
