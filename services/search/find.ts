import { orStale } from '#lib/runtime/feed/stale';
import type { Call } from '#lib/runtime/rpc/contract';
import type { Context } from './context.js';
import type { Listed } from './entries/catalog.js';
import { label } from './entries/entry.js';
import type { Filter } from './ranking/postings.js';
import { type Question, rank } from './ranking/rank.js';

/** With more of the entries than this still to embed, cosines would favour those that are done. */
const MAX_BACKLOG_SHARE = 0.1;

export interface Found {
  mode: 'hybrid' | 'keyword';
  backlog: number;
  hits: { entry: Listed; score: number }[];
}

/** The engine behind both search routes. It falls back on keywords whenever vectors cannot serve. */
export async function find(
  { catalog, meanings, catchUp }: Context,
  question: Question,
  call: Call,
): Promise<Found> {
  const { open, embedder } = meanings;
  const [vector, backlog] = await Promise.all([
    open?.embedQuery(question.text),
    catchUp(call).then(() => meanings.catchUp(call)),
  ]);

  const isUsable = open && vector && backlog <= catalog.size * MAX_BACKLOG_SHARE;
  const meaning = isUsable && { index: open.index, vector, minSimilarity: embedder.minSimilarity };
  const hybrid = meaning && (await orStale(rank(catalog.keywords, question, meaning), call));
  const hits = (hybrid || (await rank(catalog.keywords, question))).flatMap(({ key, score }) => {
    const entry = catalog.get(key);
    return entry ? { entry, score } : [];
  });
  return { mode: hybrid ? 'hybrid' : 'keyword', backlog, hits };
}

/** One clause for each facet that has a value. */
export function requireAll(facets: Partial<Record<Parameters<typeof label>[0], string | undefined>>): Filter {
  return Object.entries(facets).flatMap(([facet, value]) =>
    value === undefined ? [] : { labels: [label(facet as keyof typeof facets, value)] },
  );
}
