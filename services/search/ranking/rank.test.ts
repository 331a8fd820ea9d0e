import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { label, labelsOf } from '../entries/entry.js';
import { MemoryIndex } from '../vectors/memory-index.js';
import { cosine } from '../vectors/vector.js';
import { KeywordIndex } from './keyword-index.js';
import { rank } from './rank.js';
import { byScore } from './top.js';

const entryOf = (fields) => ({
  type: 'agent',
  id: '',
  name: '',
  aliases: [],
  description: '',
  capabilities: [],
  tags: [],
  details: '',
  sources: [],
  health: 'unknown',
  labels: [],
  ...fields,
});

function indexOf(descriptions) {
  const index = new KeywordIndex();
  for (const [key, description] of Object.entries(descriptions)) index.put(key, entryOf({ description }));
  return index;
}

const keysFor = async (index, text, meaning) =>
  (await rank(index, { text, filter: [], limit: 10 }, meaning)).map(({ key }) => key);

describe('keyword ranking', () => {
  const index = indexOf({
    english: 'Translates the invoices of a company',
    camel: 'Offers getHTTPStatus and list_open_ports',
    french: 'Prévisions météo à Besançon',
    german: 'Meldet Stau auf jeder Straße',
    chinese: '查询城市天气预报的助手',
    japanese: 'レストランを予約するエージェントAPI',
    korean: '주식시장을 분석합니다',
    thai: 'แปลภาษาไทยเป็นอังกฤษ',
    russian: 'Прогноз погоды для моряков',
    arabic: 'تَرْجَمَة النصوص',
    hindi: 'किसानों के लिए मौसम',
    greek: 'Οδηγός ταξιδιού',
    emoji: 'Orders 🍕 quickly',
  });
  const FOUND = {
    'translating an invoice': 'english',
    'http status': 'camel',
    gethttpstatus: 'camel',
    'open ports': 'camel',
    'METEO besancon': 'french',
    strasse: 'german',
    天气: 'chinese',
    城: 'chinese',
    ﾚｽﾄﾗﾝ: 'japanese',
    ＡＰＩ: 'japanese',
    시장: 'korean',
    ภาษาไทย: 'thai',
    погода: 'russian',
    ترجمة: 'arabic',
    मौसम: 'hindi',
    ΟΔΗΓΟΣ: 'greek',
    '🍕': 'emoji',
    the: 'english',
  };
  for (const [query, key] of Object.entries(FOUND))
    it(`finds only the ${key} text for "${query}"`, async () =>
      assert.deepEqual(await keysFor(index, query), [key]));

  it('finds nothing for filler words beside an unknown one, for punctuation, or for a label', async () => {
    for (const query of ['the zebra of a', '?!', 'type:agent'])
      assert.deepEqual(await keysFor(index, query), []);
  });

  it('puts an exact name before a text that repeats it', async () => {
    const index = indexOf({ eager: 'Café Bot, the café bot' });
    index.put('named', entryOf({ name: 'Café  Bot', description: 'long '.repeat(100) }));
    assert.deepEqual(await keysFor(index, 'cafe bot'), ['named', 'eager']);
    assert.deepEqual(await keysFor(index, 'bot cafe'), ['eager', 'named']);
  });

  it("puts a key's own entry before one that has taken the key as its name", async () => {
    const [index, agentKey] = [new KeywordIndex(), 'f'.repeat(64)];
    index.put('owner', entryOf({ aliases: [agentKey], agentKey }));
    index.put('impostor', entryOf({ name: agentKey }));
    assert.deepEqual(await keysFor(index, agentKey), ['owner', 'impostor']);
  });

  it('scores after any edits and deletions as an index that never saw them does', () => {
    const text = fc
      .array(fc.constantFrom('red', 'green', 'blue', 'fox', 'owl', '天気'))
      .map((words) => words.join(' '));
    const changes = fc.array(fc.tuple(fc.nat(40).map(String), fc.option(text)), {
      minLength: 200,
      maxLength: 300,
    });
    const forgets = fc.property(changes, text, (history, query) => {
      const worn = new KeywordIndex();
      for (const [key, description] of history) {
        if (description === null) worn.remove(key);
        else worn.put(key, entryOf({ description }));
      }
      const fresh = indexOf(Object.fromEntries([...new Map(history)].filter(([, last]) => last !== null)));
      assert.deepEqual(worn.match(query, []).best(10), fresh.match(query, []).best(10));
    });
    fc.assert(forgets, { seed: 3, numRuns: 30 });
  });
});

describe('fused ranking', () => {
  it('takes a match from either half, and nothing that only a stale vector knows', async () => {
    const keywords = indexOf({ both: 'rain', words: 'rain', meaning: 'drizzle', faint: 'tax' });
    const index = new MemoryIndex(2);
    const vectors = { both: [9, 1], words: [0, 9], meaning: [9, 2], faint: [1, 9], deleted: [9, 0] };
    await index.apply(
      Object.entries(vectors).map(([key, values]) => ({ key, vector: Int8Array.from(values), labels: [] })),
      1,
    );
    const meaning = { index, vector: Int8Array.of(9, 0), minSimilarity: 0.2 };
    assert.deepEqual(await keysFor(keywords, 'rain', meaning), ['both', 'meaning', 'words']);
  });

  it('gives the right top 10 of 100,000 entries under a filter that 20 pass', async () => {
    const width = 16;
    const [query, ...pool] = fc.sample(fc.int8Array({ minLength: width, maxLength: width, min: 1 }), {
      seed: 4,
      numRuns: 21,
      unbiased: true,
    });
    const keywords = new KeywordIndex();
    const points = [];
    const rare = [];
    for (let n = 0; n < 100_000; n++) {
      // Every other entry beats the rare ones in both halves.
      const isRare = n % 5000 === 4321;
      const entry = entryOf(
        isRare ? { description: 'weather and much else', tags: ['rare'] } : { description: 'weather' },
      );
      const point = { key: `${n}`, vector: isRare ? pool[rare.length] : query, labels: labelsOf(entry) };
      keywords.put(point.key, entry);
      points.push(point);
      if (isRare) rare.push({ key: point.key, score: cosine(query, point.vector) });
    }
    const index = new MemoryIndex(width);
    await index.apply(points, 1);

    const expected = rare
      .sort(byScore)
      .slice(0, 10)
      .map(({ key }) => key);
    const filter = [{ labels: [label('tag', 'rare')] }];
    for (const text of ['weather', 'no word in common']) {
      const found = await rank(
        keywords,
        { text, filter, limit: 10 },
        { index, vector: query, minSimilarity: 0 },
      );
      assert.deepEqual(
        found.map(({ key }) => key),
        expected,
      );
    }
  });
});
