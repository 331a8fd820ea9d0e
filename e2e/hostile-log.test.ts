import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Kind } from '#lib/protocol/kinds';
import { Agent, idsOf } from './support/agent.js';
import { onEachHall } from './support/hall.js';

const KEY = 'a'.repeat(64);
const TAG_NAMES = [
  'e',
  'p',
  't',
  'cap',
  'cap_wanted',
  's',
  'branch',
  'bootstrap_for',
  'cosign',
  'verified_by_external',
];
const FIELD_NAMES =
  `name description discoverability capabilities registry_id id version tags pricing amount currency constraints
  extensions uri p95_latency_ms supported_languages score reason derived_from capability cap input reward deadline_unix verifiers
  providers quorum verdict result_id disposition status latency_ms role agent_id active url served_branches to_address asset
  affected_event_ids_sample`.split(/\s+/);

/** What gets an event of each kind past its rules, so that the odd parts reach the readers. */
const passing = (checkpoint) => ({
  3: [{}, [['nonce', '0'.repeat(48)]]],
  6: [{ score: 1 }],
  7: [{ category: 'spam' }],
  8: [{ reason: [] }],
  10: [{ url: {}, preferred_branch: null, served_branches: [[]] }],
  12: [
    { checkpoint_id: [], as_of: {}, state_hash: KEY, event_count: 1e300 },
    Array(3).fill(['cosign', KEY, 'x']),
  ],
  13: [{ target_checkpoint: 1, reason: {} }, [['e', checkpoint]]],
  15: [{ intent: 'warn', ttl_sec: 9999 }],
  16: [{ addresses: [{ chain: 1, address: [] }] }],
  17: [{ type: 'sent', chain: 'btc', tx_hash: [1] }],
  21: [{ reason: 1, effective_at: 1e300 }],
  30: [{ act: 'rollback_to', reason: null }],
  31: [{ trigger: 'dead_man_switch', new_stewards: [1, 2], multisig_threshold: 1 }],
  1000: [{}, [['s', '\0']]],
});

onEachHall('a log of hostile events', {}, (hall) => {
  test('whatever is validly signed, no GET route answers 5xx', async () => {
    const agents = [Agent.operator(hall), ...Agent.several(hall, 3)];
    const request = await agents[1].request({ tags: [['t', 'x']] });
    const checkpoint = await agents[1].publish(12, ...passing()[12]);
    const ids = [request.id, checkpoint.id, ...idsOf(agents)];

    const text = fc.oneof(
      fc.constantFrom('', 'x', '\0', '__proto__', 'passed', '9'.repeat(400), ...ids),
      fc.string({ unit: 'binary' }),
    );
    const { value, fields } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        fc.constantFrom('\ud800', 'INFINITE', 'DEEP', 1e308, 5e-324, -1, null),
        fc.jsonValue({ maxDepth: 1 }),
        fc.array(tie('value'), { maxLength: 3 }),
        tie('fields'),
      ),
      fields: fc.dictionary(fc.constantFrom(...FIELD_NAMES), tie('value'), { maxKeys: 12, size: 'max' }),
    }));
    const tags = fc.array(
      fc
        .tuple(fc.constantFrom(...TAG_NAMES), fc.array(text, { maxLength: 2 }))
        .map(([name, items]) => [name, ...items]),
      { maxLength: 4 },
    );
    const drafts = fc.tuple(fc.constantFrom(...agents), fc.oneof(fields, fields, fields, value), tags);

    const kinds = [...Object.values(Kind), 1000, Number.MAX_SAFE_INTEGER];
    const stored = new Map();
    for (const kind of kinds) {
      const [needed = {}, neededTags = []] = passing(checkpoint.id)[kind] ?? [];
      const events = fc
        .sample(drafts, { seed: kind % 10_000, numRuns: 14 })
        .map(([agent, content, odd], index) => {
          const json = JSON.stringify(
            index % 4 === 3 ? content : { ...(Array.isArray(content) ? {} : content), ...needed },
          );
          const stretched = json
            .replaceAll('"INFINITE"', '1e999')
            .replace('"DEEP"', '['.repeat(9000) + ']'.repeat(9000));
          return agent.sign(kind, stretched, [
            ...neededTags,
            ['e', ids[index % 2]],
            ['p', agents[2].id],
            ...odd,
          ]);
        });
      const { status, body } = await hall.post('/events/batch', events);
      assert.equal(status, 200);
      stored.set(kind, body.results.find(({ accepted }) => accepted)?.id);
    }
    assert.deepEqual(
      [...stored].filter(([, id]) => !id),
      [],
      'every kind should have been stored',
    );

    const { paths } = await hall.read('/openapi.json');
    const readable = Object.keys(paths).filter((path) => paths[path].get && !path.endsWith('/stream'));
    const subjects = (path) =>
      path.includes('{event_id}')
        ? [...ids, ...stored.values()]
        : path.includes('{') || /home|welcome/.test(path)
          ? ids
          : [KEY];
    for (const path of [...readable, '/agents']) {
      for (const id of subjects(path)) {
        const url = `${path.replace(/\{\w+\}/g, id)}?agent_id=${id}&key=${id}&q=x&direction=outgoing`;
        for (const asked of [url, url.replace(/\?.*/, '')]) {
          const { status, text } = await hall.get(asked, hall.admin);
          assert.ok(status < 500, `GET ${asked}: ${status} ${text}`);
        }
      }
    }
    for (const name of ['ledger', 'search', 'relay'])
      assert.doesNotMatch(
        hall.processesOf(name)[0].output,
        /"level":50|"type":"(DatabaseError|TypeError|RangeError)"/,
      );
  });
});
