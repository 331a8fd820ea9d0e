// How often search puts the right tool first, or in the first five. docs/search.md has the method.
// By itself: `node dist/bench/retrieval.js`.

import { readFileSync } from 'node:fs';
import { Lifetime } from '#lib/runtime/lifetime';
import { readSettings } from '#lib/runtime/settings';
import { REAL_MODEL } from '../e2e/support/model.js';
import { samplePath, withoutSamples } from '../e2e/support/paths.js';
import { chooseEmbedder } from '../services/search/embedders/choose.js';
import type { Embedder, Purpose } from '../services/search/embedders/embedder.js';
import { type Entry, meaningOf } from '../services/search/entries/entry.js';
import { KeywordIndex } from '../services/search/ranking/keyword-index.js';
import { rank } from '../services/search/ranking/rank.js';
import { MemoryIndex } from '../services/search/vectors/memory-index.js';
import { toVector } from '../services/search/vectors/vector.js';

type Method = 'keywords' | 'vectors' | 'both';

export interface Retrieval {
  tools: number;
  queries: number;
  hitRates: Record<Method, { at1: number; at5: number }>;
}

const readLines = <Line>(name: string): Line[] =>
  readFileSync(samplePath(`retrieval/${name}`), 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

const BLANK = {
  type: 'mcp',
  aliases: [],
  capabilities: [],
  tags: [],
  details: '',
  sources: [],
  health: 'unknown',
  labels: [],
} satisfies Partial<Entry>;

async function measure(embedder: Embedder, stride: number): Promise<Retrieval> {
  const embed = async (text: string, purpose: Purpose) =>
    toVector((await embedder.embed([text], purpose))[0] ?? []);
  const tools = readLines<Pick<Entry, 'id' | 'name' | 'description'>>('corpus.jsonl');
  const queries = readLines<{ query: string; relevant: string[] }>('queries.jsonl').filter(
    (_, n) => n % stride === 0,
  );

  const keywords = new KeywordIndex();
  const points = [];
  for (const tool of tools) {
    const entry = { ...BLANK, ...tool };
    keywords.put(tool.id, entry);
    points.push({ key: tool.id, vector: await embed(meaningOf(entry), 'document'), labels: [] });
  }
  const index = new MemoryIndex(points[0]?.vector.length ?? 0);
  await index.apply(points, 1);

  const hitRates = { keywords: { at1: 0, at5: 0 }, vectors: { at1: 0, at5: 0 }, both: { at1: 0, at5: 0 } };
  for (const { query, relevant } of queries) {
    const question = { text: query, filter: [], limit: 5 };
    const vector = await embed(query, 'query');
    const rankings = {
      keywords: await rank(keywords, question),
      vectors: await index.nearest(vector, [], question.limit),
      both: await rank(keywords, question, { index, vector, minSimilarity: embedder.minSimilarity }),
    };
    for (const method of Object.keys(rankings) as Method[]) {
      const place = rankings[method].findIndex(({ key }) => relevant.includes(key));
      if (place === 0) hitRates[method].at1 += 1 / queries.length;
      if (place >= 0) hitRates[method].at5 += 1 / queries.length;
    }
  }
  return { tools: tools.length, queries: queries.length, hitRates };
}

/** With the default model, on every `stride`th query. */
export async function measureRetrieval(stride = 1): Promise<Retrieval> {
  const lifetime = new Lifetime();
  try {
    const embedder = chooseEmbedder(readSettings(REAL_MODEL), lifetime, new AbortController().signal);
    await embedder.open();
    return await measure(embedder, stride);
  } finally {
    await lifetime.stop();
  }
}

export async function reportRetrieval(): Promise<void> {
  if (withoutSamples) return console.log(`Retrieval is skipped: ${withoutSamples}`);
  const { tools, queries, hitRates } = await measureRetrieval();
  console.log(`Retrieval on ToolE: ${tools} tools, ${queries} queries`);
  for (const [method, { at1, at5 }] of Object.entries(hitRates))
    console.log(`${method.padEnd(12)} hit@1 ${at1.toFixed(3)}  hit@5 ${at5.toFixed(3)}`);
}
